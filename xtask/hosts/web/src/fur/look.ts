// The usual coat's settings, as a groom file.

import { load } from "../load.js";

/** How a coat looks. Colours are linear RGB, and may be above 1. */
export interface Look {
  /** A strand's mean length, as a share of the model's longest side. */
  length: number;
  /** The share of the usual number of strands, at the usual width. */
  density: number;
  /** How tightly tips gather into points, from 0 to 1. */
  clump: number;
  /** How far tufts wind into ringlets, from 0 to 1. */
  curl: number;
  rootColour: [number, number, number];
  tipColour: [number, number, number];
  /** Whether the model's own colour multiplies those two. */
  skinColour: boolean;
}

/** The look of the coat that `growFur()` grows. */
export async function usualLook(): Promise<Look> {
  return (await load()).request<Look>("usualLook").value;
}

/** The text of a groom file for the usual coat with these changes. Every Furfiend program reads it. */
export async function groomFile(look: Partial<Look> = {}): Promise<string> {
  return (await load()).request<string>({ groomFile: { ...(await usualLook()), ...look } }).value;
}
