// The playground, used as a visitor would.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "@playwright/test";
import { CAT, expect, picture, real, SITE, test, xtask } from "./support.js";

test.beforeEach(async ({ page, serve }, { tags }) => {
  // With no GPU, the cat's own coat takes seconds to draw.
  if (!tags.includes("@furred"))
    await page.route("**/*.ffgroom", (route) => route.fulfill({ path: `${SITE}/cat/whiskers.ffgroom` }));
  // From a folder of the host, and not its root.
  await page.goto(`${await serve(`${SITE}/..`)}${basename(SITE)}/index.html`);
  await expect(page.locator("#name")).toHaveText("Monster cat");
});

const settled = (page: Page) => expect(page.locator("#busy")).toBeHidden();
const reading = (page: Page, term: string) => page.locator(`dt:text-is("${term}") + dd`);
const state = (page: Page) => page.locator("#state");

/** Frames come faster with no fur. */
async function bare(page: Page) {
  await settled(page);
  await page.getByLabel("Wears").selectOption("none");
}

/** Everything that the state line says from now on, since a slow page can outrun a poll. */
async function statesFromNow(page: Page) {
  const seen = await state(page).evaluateHandle((line) => {
    const texts = [];
    new MutationObserver((changes) =>
      texts.push(...changes.flatMap((it) => [...it.addedNodes].map((node) => node.textContent))),
    ).observe(line, { childList: true });
    return texts;
  });
  return () => seen.evaluate((texts) => texts.join(","));
}

async function drop(page: Page, zone: string, files: Record<string, Buffer | string>) {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of files)
      transfer.items.add(new File([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))], name));
    return transfer;
  }, encoded);
  await page.dispatchEvent("main", "dragover", { dataTransfer });
  await expect(page.locator(zone)).toBeVisible();
  await page.dispatchEvent(zone, "drop", { dataTransfer });
}

async function saved(page: Page, button: string, path: string) {
  const [download] = await Promise.all([
    page.waitForEvent("download", { timeout: 0 }),
    page.getByRole("button", { name: button }).click(),
  ]);
  await download.saveAs(path);
  return download.suggestedFilename();
}

test("it opens on the cat, whose coat is groomed and saved", { tag: "@furred" }, async ({ page }, info) => {
  await expect(reading(page, "Strands")).toHaveText(/of 117,\d+/);
  await expect(page.locator("#body")).toHaveText("4 legs, a tail");
  await expect(page.locator("#loading dt")).toContainText(["Fetching the cat", "Finding its anatomy", "Growing fur"]);
  await expect(reading(page, "Moving the fur")).toHaveText(/[1-9].* ms/);
  await picture(page, "playground");
  await page.getByLabel("Wears").selectOption("none");

  for (const [label, value] of Object.entries({
    Density: "0.2",
    Length: "0.06",
    Clump: "0.9",
    Curl: "0.6",
    Tip: "#ff8040",
    Wind: "6",
  })) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await page.getByLabel("Skin's colours").uncheck();
  await expect(reading(page, "Strands")).toHaveText(/of 20,000/);
  await settled(page);
  await picture(page, "playground-groomed");
  const groom = info.outputPath("cat.groom.toml");
  expect(await saved(page, "Save the groom file", groom)).toBe("Monster cat.groom.toml");
  for (const line of [
    "strand_count = 20000",
    "length = 0.06",
    "clump = 0.9",
    "curl = 0.6",
    "skin_colour = false",
    "tip_colour = [1, 0.21",
  ]) {
    expect(readFileSync(groom, "utf8")).toContain(line);
  }
  xtask("render", "--groom", groom, "--size", "160x90", "--out", info.outputDir);
  await drop(page, "#drop-model", { "thin.toml": readFileSync(groom, "utf8").replace("20000", "3000") });
  await expect(reading(page, "Strands")).toHaveText(/of 3,000/);
});

test("it is steered by keys and by a gamepad, orbited, and shoved", async ({ page }) => {
  await bare(page);
  await page.getByLabel("Hills").check();
  await page.keyboard.down("w");
  await expect(state(page)).toHaveText(/m\/s/);
  await expect(reading(page, "Footsteps")).toHaveText(/\d\d/);
  await page.keyboard.up("w");
  await expect(state(page)).toHaveText("standing");

  const push = (axes) =>
    page.evaluate((axes) => Object.assign(navigator, { getGamepads: () => [null, { axes, buttons: [] }] }) && 0, axes);
  await push([1, 0, 0, 0]);
  await expect(state(page)).toHaveText(/^[2-9]\.\d m\/s/);
  await picture(page, "playground-running");
  await push([0.05, 0, 0, 0]);
  await expect(state(page)).toHaveText("standing");

  await page.getByLabel("Hills").uncheck();
  const [view, states] = [page.locator("#view"), await statesFromNow(page)];
  const box = await view.boundingBox();
  // This corner has only the ground in it, whose lines move with the camera.
  const ground = () => page.screenshot({ clip: { x: 0, y: box.height - 150, width: 60, height: 60 } });
  for (const orbit of [
    () => view.dragTo(view, { targetPosition: { x: 150, y: 300 } }),
    () => view.press("ArrowLeft", { delay: 1500 }),
  ]) {
    const before = await ground();
    await orbit();
    await expect.poll(async () => before.equals(await ground())).toBe(false);
  }
  await view.click({ position: { x: 20, y: 200 } });
  await expect(state(page)).toHaveText("standing");
  expect(await states()).not.toMatch(/flinch|stagger/);
  await view.click({ position: { x: box.width / 2, y: box.height * 0.44 } });
  await expect.poll(states).toMatch(/flinch|stagger/);
  await view.press("x");
  await expect.poll(states).toMatch(/(falling|down).*getting up.*standing/);
  await page.getByLabel("Limp").check();
  await expect(state(page)).toHaveText("down");
});

test("a bad file gets a message and leaves the character, and names stay text", async ({ page }) => {
  await bare(page);
  const cat = readFileSync(CAT);
  const remote = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 1, 1] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "https://elsewhere.invalid/data.bin", byteLength: 36 }],
  });
  const bad = [
    ["half.glb", cat.subarray(0, 9000), /half.glb: it is damaged/],
    ["empty.fbx", "", /empty.fbx: it is damaged/],
    ["notes.txt", "hello", /notes.txt: it is not GLB/],
    ["still.gltf", '{"asset":{"version":"2.0"},"scenes":[{}]}', /still.gltf: it has no skinned mesh/],
    ["remote.gltf", remote, /it needs data.bin/],
    ["cut.bvh", "HIERARCHY\nROOT hips\n{", /cut.bvh: .*line/],
  ];
  for (const [name, bytes, message] of bad) {
    await drop(page, "#drop-model", { [name]: bytes });
    await expect(page.getByRole("alert")).toHaveText(message);
    await expect(page.locator("#name")).toHaveText("Monster cat");
  }
  await page.getByRole("button", { name: "Dismiss" }).press("Enter");
  await expect(page.locator("#problem")).toBeHidden();

  await drop(page, "#drop-model", {
    "<img src=x>.glb": Buffer.from(cat.toString("latin1").replace('"trot"', '"<hr>"'), "latin1"),
  });
  await expect(page.locator("#name")).toHaveText("<img src=x>");
  await expect(page.getByLabel("Plays")).toContainText("<hr>");
  await expect(page.locator("img, hr")).toHaveCount(0);

  await drop(page, "#drop-clips", { "more.glb": cat });
  await expect(page.getByRole("button", { name: "Save GLB" })).toBeEnabled();
  await expect(page.locator("#name")).toHaveText("<img src=x>");
});

test("GLB, VRM and FBX files come alive, play dropped clips, and are saved with them", async ({ page }, info) => {
  const cast = {
    "animals/m2m_fox_draco.glb": "4 legs, a tail",
    "animals/Fox-meshopt.glb": "4 legs, a tail",
    "fbx/Robot.fbx": "2 legs, 2 arms",
    "people/Godette.vrm": "2 legs, 2 arms",
    "fbx/rocketbox_Female_01.fbx": "2 legs, 2 arms",
  };
  real("characters");
  await settled(page);
  await page.getByLabel("Density").fill("0.1");
  for (const [path, body] of Object.entries(cast)) {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser", { timeout: 0 }),
      page.getByRole("button", { name: "Open a model" }).press("Enter"),
    ]);
    await chooser.setFiles(real(`characters/${path}`));
    const name = basename(path).split(".")[0];
    await expect(page.locator("#name")).toHaveText(name);
    await expect(page.locator("#body")).toHaveText(body);
    await expect(reading(page, "Strands")).toHaveText(path.startsWith("animals") ? /of 10,000/ : "0 of 0");
    await settled(page);
    await picture(page, `playground-${name}`);
  }

  await drop(page, "#drop-model", { "stroll.bvh": readFileSync(real("bvh/locomotion/Male1_B3_Walk.bvh")) });
  await expect(page.getByLabel("Plays").locator(":checked")).toHaveText("stroll");
  await expect(state(page)).toHaveText(/m\/s/);
  await page.locator("summary", { hasText: "Anatomy" }).click();
  await page.getByLabel("Show it on the body").check();
  await picture(page, "playground-clip");
  const glb = info.outputPath("saved.glb");
  await saved(page, "Save GLB", glb);
  expect(xtask("inspect", glb)).toMatch(/stroll/);
  await page.locator("#model-files").setInputFiles(glb);
  await expect(page.locator("#name")).toHaveText("saved");
  await page.getByLabel("Plays").selectOption("stroll");
  await expect(state(page)).toHaveText(/m\/s/);
  await expect(page.locator("#problem")).toBeHidden();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

  test("everything fits, and the stick steers", async ({ page }) => {
    await bare(page);
    await picture(page, "playground-phone");
    const overflows = (node) => node.scrollWidth > node.clientWidth;
    expect([await page.locator("html").evaluate(overflows), await page.locator("aside").evaluate(overflows)]).toEqual([
      false,
      false,
    ]);
    const [box, touch] = [await page.locator("#stick").boundingBox(), await page.context().newCDPSession(page)];
    await touch.send("Input.dispatchTouchEvent", {
      type: "touchStart",
      touchPoints: [{ x: box.x + box.width / 2, y: box.y + 8 }],
    });
    await expect(state(page)).toHaveText(/m\/s/);
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect(state(page)).toHaveText("standing");
  });
});
