// The controls of the fur.

import { type Character, type FurOptions, groomFile, type Look, usualLook } from "furfiend";
import { Color } from "three";
import { complain, element, input, stage } from "./page.js";

/** The share of the strands that is grown while a control is still being dragged. */
const DRAFT = 0.15;
const SLIDERS = ["length", "density", "clump", "curl"] as const;

export class Grooming {
  private readonly choice = element<HTMLSelectElement>("coat");
  /** Only what has been changed, since a colour's control cannot hold the usual one exactly. */
  private readonly look: Partial<Look> = {};
  private character: Character | undefined;
  private own: FurOptions | undefined;
  /** Whether a draft is growing, and whether the controls have moved on since it began. */
  private draft: "none" | "growing" | "outdated" = "none";

  constructor() {
    this.choice.onchange = () => this.grow();
    element("look").oninput = ({ target }) => {
      this.read(target as HTMLInputElement);
      void this.growDraft();
    };
    element("look").onchange = () => this.grow();
  }

  async showUsual(): Promise<void> {
    const usual = await usualLook();
    for (const key of SLIDERS) input(key).valueAsNumber = usual[key];
    input("root").value = `#${new Color(...usual.rootColour).getHexString()}`;
    input("tip").value = `#${new Color(...usual.tipColour).getHexString()}`;
  }

  /** Turns to a character, which may have a groom of its own. People start with no fur. */
  dress(character: Character, own?: FurOptions): Promise<void> {
    this.character = character;
    this.own = own;
    this.choice.options[0]?.toggleAttribute("disabled", !own);
    const isPerson = character.anatomy.upright && character.anatomy.tail.length === 0;
    this.choice.value = own ? "own" : isPerson ? "none" : "groomed";
    return this.grow();
  }

  /** The groom file of the controls. */
  text(): Promise<string> {
    return groomFile(this.look);
  }

  private read({ id, value, checked }: HTMLInputElement): void {
    const slider = SLIDERS.find((key) => key === id);
    if (slider) this.look[slider] = Number(value);
    else if (id === "skin") this.look.skinColour = checked;
    else this.look[id === "root" ? "rootColour" : "tipColour"] = new Color(value).toArray() as Look["rootColour"];
    this.choice.value = "groomed";
  }

  /** Each draft is let finish, or none would show until the control was let go. */
  private async growDraft(): Promise<void> {
    const isIdle = this.draft === "none";
    this.draft = "outdated";
    while (isIdle && this.draft === "outdated") {
      this.draft = "growing";
      const grooms = [await this.text()];
      // The whole coat follows, and reports any fault.
      if (this.draft === "growing") await this.character?.growFur({ grooms, strands: DRAFT }).catch(() => false);
    }
    if (isIdle) this.draft = "none";
  }

  private async grow(): Promise<void> {
    const { character, choice, own } = this;
    this.draft = "none";
    if (choice.value === "none") return character?.shedFur();
    const grow = async (): Promise<unknown> => {
      const options = choice.value === "own" && own ? own : { grooms: [await this.text()] };
      return character === this.character && choice.value !== "none" && character?.growFur(options);
    };
    await stage("Growing fur", grow).catch((error) => complain("Cannot grow this fur", error));
  }
}
