// The page's elements. Whatever comes from a file is only ever set as text.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

export const input = (id: string): HTMLInputElement => element(id);

export function withText(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

export function showList(id: string, entries: Iterable<[string, string]>): void {
  element(id).replaceChildren(...[...entries].flatMap(([term, text]) => [withText("dt", term), withText("dd", text)]));
}

export function complain(what: string, error: unknown): void {
  element("message").textContent = `${what}: ${error instanceof Error ? error.message : String(error)}`;
  element("problem").hidden = false;
}

export function dismiss(): void {
  element("problem").hidden = true;
}

export function download(name: string, content: BlobPart): void {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([content])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const times = new Map<string, string>();
const running: { name: string }[] = [];

function showRunning(): void {
  element("busy").hidden = running.length === 0;
  element("doing").textContent = running.at(-1)?.name ?? "";
  element("progress").removeAttribute("value");
}

/** Shows a stage of loading while it runs, and then its time. The work may report how far it is, from 0 to 1. */
export async function stage<T>(name: string, work: (report: (share: number) => void) => T | Promise<T>): Promise<T> {
  const own = { name };
  running.push(own);
  showRunning();
  try {
    // The notice gets a moment to be painted, since the work may not yield.
    await new Promise((resolve) => setTimeout(resolve, 20));
    const start = performance.now();
    const result = await work((share) => element("progress").setAttribute("value", String(share)));
    showList("loading", times.set(name, `${Math.round(performance.now() - start)} ms`));
    return result;
  } finally {
    running.splice(running.indexOf(own), 1);
    showRunning();
  }
}
