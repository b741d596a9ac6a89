import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { plainScript } from "./plain-script.ts";

export default defineConfig({
  plugins: [react(), plainScript()],
  server: { port: 5173, strictPort: true },
  build: {
    // The content policy allows no `data:` fonts.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    modulePreload: false,
  },
});
