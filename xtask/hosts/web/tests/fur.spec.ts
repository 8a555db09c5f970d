// The fur, as Chromium draws it.

import { writeFileSync } from "node:fs";
import { CAT, expect, PACKAGE, picture, real, test, xtask } from "./support.js";

test.use({ viewport: { width: 420, height: 280 } });

test.beforeEach(async ({ page, serve }) => {
  await page.route("**/file?*", (route) =>
    route.fulfill({ path: new URL(route.request().url()).searchParams.get("path") }),
  );
  await page.goto(`${await serve(PACKAGE)}tests/stage.html`);
  await page.waitForFunction(() => window.stage);
});

const url = (path: string) => `file?path=${encodeURIComponent(path)}`;

for (const name of ["cat", "gltf/Fox.glb", "characters/animals/q_Wolf.glb"]) {
  test(`fur covers the ${name}, at rest and as it walks, and grows while the page runs`, async ({ page }) => {
    const found = await page.evaluate(
      async (model) => {
        const { THREE, camera, open, shoot, mean, paintSkin } = window.stage;
        const animal = await open(model);
        const skin = mean(shoot(animal));
        let ticks = 0;
        const ticking = setInterval(() => ticks++, 1);
        await animal.growFur();
        clearInterval(ticking);
        const fur = mean(shoot(animal));
        paintSkin(animal, new THREE.MeshBasicMaterial({ color: "magenta" }));
        // Of the whole, and of a patch on its trunk. The face and the paws are meant to be only thinly covered.
        const skinPixels = () => {
          const pixels = shoot(animal);
          const { x, y } = animal.anatomy.spine
            .at(-1)
            .getWorldPosition(new THREE.Vector3())
            .lerp(animal.anatomy.hips.getWorldPosition(new THREE.Vector3()), 0.5)
            .project(camera);
          const bare = pixels.flatMap(([red, green, blue], at) => (Math.min(red, blue) - green > 128 ? at : []));
          return [
            bare.length,
            bare.filter((at) => Math.hypot((at % 400) - 200 * (1 + x), at / 400 - 130 * (1 + y)) < 25).length,
          ];
        };
        const bareShare = () => {
          animal.fur.visible = false;
          const all = skinPixels();
          animal.fur.visible = true;
          return skinPixels().map((count, index) => count / all[index]);
        };
        const resting = bareShare();
        animal.play(
          animal.clips.find((clip) => /walk$/i.test(clip.name)),
          { fade: 0 },
        );
        animal.object.rotation.y = 0.5;
        animal.update(0.3);
        return { ticks, skin, fur, resting, walking: bareShare() };
      },
      url(name === "cat" ? CAT : real(name)),
    );
    await picture(page, `covered-${name.replace(/.*\/|\.glb/g, "")}`);
    expect(found.ticks).toBeGreaterThan(10);
    for (const [whole, trunk] of [found.resting, found.walking]) {
      expect(whole).toBeLessThan(0.3);
      expect(trunk).toBeLessThan(0.15);
    }
    // It takes the skin's colours, and is darker toward its roots.
    for (const [channel, level] of found.fur.entries()) {
      expect(level / found.skin[channel]).toBeGreaterThan(0.6);
      expect(level / found.skin[channel]).toBeLessThan(1.3);
    }
  });
}

test("fur takes each kind of light, tone mapping and shadows, and casts its own", async ({ page }) => {
  const found = await page.evaluate(async (model) => {
    const { THREE, renderer, scene, sun, sky, open, shoot, mean, paintSkin, groomFile } = window.stage;
    const cat = await open(model);
    await cat.growFur({
      strands: 0.05,
      grooms: [await groomFile({ length: 0.06, skinColour: false, rootColour: [0.6, 0.6, 0.6] })],
    });
    paintSkin(cat, new THREE.MeshBasicMaterial({ colorWrite: false }));
    renderer.shadowMap.enabled = true;
    sun.visible = sky.visible = false;
    const lamps = {
      sun: new THREE.DirectionalLight("red", 3),
      point: new THREE.PointLight("red", 60),
      spot: new THREE.SpotLight("red", 60),
    };
    const lit = { dark: mean(shoot(cat)) };
    for (const [name, light] of Object.entries({ ...lamps, sky: new THREE.HemisphereLight("red", "red", 3) })) {
      light.position.set(2, 4, 0);
      scene.add(light);
      lit[name] = mean(shoot(cat));
      light.removeFromParent();
    }

    const roof = new THREE.Mesh(new THREE.BoxGeometry(3, 0.1, 5).translate(1.3, 2.5, 0));
    const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2), new THREE.ShadowMaterial());
    roof.castShadow = floor.receiveShadow = true;
    const shadows = {};
    for (const [name, light] of Object.entries({ sun: lamps.sun, point: lamps.point })) {
      light.castShadow = true;
      scene.add(light, roof);
      const sheltered = mean(shoot(cat))[0];
      scene.remove(roof).add(floor);
      const shaded = (hasFur) => {
        cat.fur.visible = hasFur;
        // The fur is kept out of the picture, so that only its shadow counts.
        cat.fur.children[0].material.colorWrite = cat.fur.children[0].material.depthWrite = false;
        const count = shoot(cat).filter((pixel) => pixel[3] > 128).length;
        cat.fur.children[0].material.colorWrite = cat.fur.children[0].material.depthWrite = true;
        return count;
      };
      const [bare, furred] = [shaded(false), shaded(true)];
      shadows[name] = { sheltered, growth: furred / bare };
      scene.remove(floor, light);
    }

    sky.visible = true;
    const plain = mean(shoot(cat))[1];
    Object.assign(renderer, { toneMapping: THREE.LinearToneMapping, toneMappingExposure: 0.25 });
    return { lit, shadows, exposed: mean(shoot(cat))[1] / plain };
  }, url(CAT));
  const { dark, ...lit } = found.lit;
  expect(Math.max(...dark)).toBe(0);
  for (const [name, [red, green]] of Object.entries(lit)) expect([red > 60, green], name).toEqual([true, 0]);
  for (const [name, { sheltered, growth }] of Object.entries(found.shadows)) {
    expect(sheltered, name).toBeLessThan(5);
    expect(growth, name).toBeGreaterThan(1.05);
  }
  // A quarter of the light is half the level in sRGB.
  expect(found.exposed).toBeCloseTo(0.5, 1);
});

test("its detail follows its size, a lost context recovers, and disposing frees the GPU", async ({ page }) => {
  const found = await page.evaluate(async (model) => {
    const { renderer, scene, camera, open, shoot, difference } = window.stage;
    const cat = await open(model);
    const held = () => JSON.stringify([renderer.info.memory, renderer.info.programs.length]);
    const overtaken = cat.growFur();
    await cat.growFur({ strands: 0.2 });
    const [before, near] = [shoot(cat), cat.fur.drawn];

    const happens = (type) =>
      new Promise((resolve) => renderer.domElement.addEventListener(type, () => setTimeout(resolve)));
    renderer.forceContextLoss();
    await happens("webglcontextlost");
    shoot(cat);
    renderer.forceContextRestore();
    await happens("webglcontextrestored");
    const change = difference(before, shoot(cat));

    camera.position.multiplyScalar(20);
    for (let frame = 0; frame < 3; frame++) shoot(cat);
    const [far, furred] = [cat.fur.drawn, held()];
    for (let round = 0; round < 200; round++) {
      const clone = cat.clone();
      scene.add(clone.object);
      if (round % 20 === 0) shoot(clone);
      clone.dispose();
      clone.object.removeFromParent().traverse((node) => node.skeleton?.dispose());
    }
    const afterClones = held();
    cat.dispose();
    const disposed = held();
    renderer.forceContextLoss();
    await happens("webglcontextlost");
    renderer.forceContextRestore();
    await happens("webglcontextrestored");
    shoot();
    return { overtaken: await overtaken, near, far, change, furred, afterClones, disposed, bare: held() };
  }, url(CAT));
  expect(found.overtaken).toBe(false);
  expect(found.far).toBeLessThan(found.near / 4);
  expect(found.change).toBeLessThan(0.5);
  expect(found.afterClones).toBe(found.furred);
  expect(found.disposed).not.toBe(found.furred);
  expect(found.disposed).toBe(found.bare);
});

for (const name of ["cat", "gltf/Fox.glb"]) {
  test(`a groom file gives the ${name} the same look here as in the native kit`, async ({ page }, info) => {
    const [model, groom] = [name === "cat" ? CAT : real(name), info.outputPath("a.groom.toml")];
    const look = { length: 0.05, density: 0.1, clump: 0.9, curl: 0.5, tipColour: [0.4, 0.9, 1.5] };
    writeFileSync(groom, await page.evaluate((look) => window.stage.groomFile(look), look));
    xtask("export", "--model", model, "--groom", groom, "--out", info.outputDir);
    const found = await page.evaluate(
      async ([model, groom, baked]) => {
        const { open, shoot, difference, blurred, groomFile } = window.stage;
        const animal = await open(model);
        const wearing = async (options) => (await animal.growFur(options)) && blurred(shoot(animal));
        const native = await wearing({ grooms: [await (await fetch(baked)).arrayBuffer()] });
        const usual = await wearing({ strands: 0.05 });
        return {
          usual: difference(usual, await wearing({ strands: 0.05, grooms: [await groomFile()] })),
          same: difference(native, await wearing({ grooms: [await (await fetch(groom)).text()] })),
          other: difference(native, usual),
        };
      },
      [model, groom, info.outputPath("coat.ffgroom")].map(url),
    );
    await picture(page, `groomed-${name.replace(/.*\/|\.glb/g, "")}`);
    expect(found.usual).toBe(0);
    expect(found.same).toBeLessThan(found.other / 3);
  });
}

test("a groom file takes its mask and its curves from the files beside it", async ({ page }) => {
  const groom = (name: string) => url(`${PACKAGE}/../../examples/groom/${name}`);
  const found = await page.evaluate(
    async ([model, ...paths]) => {
      const { open, shoot } = window.stage;
      const [fox, [text, mask, curves]] = [
        await open(model),
        await Promise.all(paths.map(async (it) => (await fetch(it)).blob())),
      ];
      const grow = async (files) => fox.growFur({ grooms: [await text.text()], files, strands: 0.1 });
      const problem = await grow({ "whiskers.obj": curves }).catch(String);
      await grow({ "patches.png": mask, "whiskers.obj": curves });
      shoot(fox);
      return { problem, coats: fox.fur.children.map((coat) => coat.name) };
    },
    [url(real("gltf/Fox.glb")), ...["fox.toml", "patches.png", "whiskers.obj"].map(groom)],
  );
  expect(found.problem).toMatch(/line \d+: cannot use patches.png/);
  expect(found.coats).toEqual(["coat", "ruff", "whiskers"]);
});
