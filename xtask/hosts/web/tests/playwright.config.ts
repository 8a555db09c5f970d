import { defineConfig } from "@playwright/test";

// `cargo xtask test --hosts web` builds what these tests need, and names it in the FF_ variables.
export default defineConfig({
  outputDir: `${process.env.FF_OUT}/results`,
  reporter: "list",
  workers: 1,
  // With no GPU, and other work on the machine, a frame can take seconds.
  timeout: 600_000,
  expect: { timeout: 240_000 },
  use: {
    viewport: { width: 760, height: 480 },
    launchOptions: {
      executablePath: process.env.FF_CHROMIUM,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
      ],
    },
  },
});
