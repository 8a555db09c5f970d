// The package as a user gets it: installed from its tarball into a new Vite project.

import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "vite";
import { CAT, expect, PACKAGE, picture, test } from "./support.js";

test.use({ viewport: { width: 240, height: 150 } });

test("the README's example runs, from Vite's server and from its build", async ({ page, serve }) => {
  const root = mkdtempSync(join(tmpdir(), "furfiend-"));
  const { devDependencies: versions } = JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8"));
  const examples = [...readFileSync(`${PACKAGE}/README.md`, "utf8").matchAll(/```js\n(.*?)```/gs)].map(
    (match) => match[1],
  );
  writeFileSync(`${root}/main.js`, `${examples.join("")}window.wolf = wolf;`);
  writeFileSync(
    `${root}/index.html`,
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
  );
  writeFileSync(`${root}/package.json`, '{ "type": "module" }');
  cpSync(CAT, `${root}/public/Wolf.glb`);
  const run = (command: string) => execSync(command, { cwd: root, encoding: "utf8", stdio: "pipe" });
  run(
    `npm install --prefer-offline --no-audit three@${versions.three} vite@${versions.vite} "${process.env.FF_TARBALL}"`,
  );
  run("npm exec --no -- vite build");

  const server = await (
    await createServer({ root, server: { host: "127.0.0.1", port: 0 }, logLevel: "warn" })
  ).listen();
  try {
    for (const address of [server.resolvedUrls.local[0], await serve(`${root}/dist`)]) {
      await page.goto(address);
      await expect
        .poll(() => page.evaluate(() => window.wolf?.fur.drawn > 100 && window.wolf.object.position.z > 0))
        .toBe(true);
    }
    await picture(page, "readme");
    await page.mouse.click(10, 10);
    await expect.poll(() => page.evaluate(() => window.wolf.phase)).not.toBe("steady");
    await page.goto("about:blank");
  } finally {
    await server.close();
    rmSync(root, { recursive: true });
  }
});
