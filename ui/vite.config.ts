import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  server: { port: 5173, strictPort: true },
  // The content policy allows no `data:` fonts, and one bundle is right for a page read from disk.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1500 },
});
