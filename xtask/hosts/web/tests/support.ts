import { execFileSync } from "node:child_process";
import { test as base, expect, type Page } from "@playwright/test";
import { preview } from "vite";

export const { FF_SITE: SITE = "", FF_OUT: OUT = "", FF_DATA: DATA } = process.env;
export const PACKAGE = `${import.meta.dirname}/..`;
export const CAT = `${SITE}/cat/cat.glb`;

/** A real file. Without the folder of them, the test is skipped. */
export function real(path: string): string {
  base.skip(!DATA, "set FF_DATA to the folder of real files");
  return `${DATA}/${path}`;
}

export function xtask(...words: string[]): string {
  return execFileSync(process.env.FF_XTASK ?? "", words, { encoding: "utf8", stdio: "pipe" });
}

export async function picture(page: Page, name: string): Promise<Buffer> {
  return page.screenshot({ path: `${OUT}/pictures/${name}.png` });
}

/** Every test with a page fails on an error in its console, and on a request to another site. */
export const test = base.extend<{ serve: (folder: string) => Promise<string> }>({
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on(
      "request",
      (request) => /^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url()) || faults.push(request.url()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
  serve: async ({ page: _ }, use) => {
    const servers = [];
    await use(async (outDir) => {
      const server = await preview({
        configFile: false,
        logLevel: "error",
        appType: "mpa",
        build: { outDir },
        preview: { host: "127.0.0.1", port: 0 },
      });
      servers.push(server);
      return server.resolvedUrls.local[0];
    });
    for (const server of servers) await server.close();
  },
});

export { expect };
