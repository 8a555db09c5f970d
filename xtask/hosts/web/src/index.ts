export type { Anatomy } from "./anatomy.js";
export { Character } from "./character.js";
export type { Fur } from "./fur/fur.js";
export { groomFile, type Look, usualLook } from "./fur/look.js";
export type { FurOptions } from "./fur/order.js";
export type { Ground, Hit } from "./ground.js";
export { FurfiendError } from "./module.js";
export type {
  CharacterEvents,
  CharacterOptions,
  ClipSource,
  IdleSettings,
  Loaded,
  Phase,
  PlayOptions,
  RigCorrections,
} from "./types.js";
