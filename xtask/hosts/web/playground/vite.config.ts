import { defineConfig } from "vite";

export default defineConfig({
  // The page then works in any folder of any host.
  base: "./",
  build: { emptyOutDir: true, chunkSizeWarningLimit: 1500 },
});
