import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const rawMarkup = {
  selector: ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInner|inner|outer|insertAdjacent)HTML$/]",
  message: "Names come from users, and must stay text.",
};

export default defineConfig(
  { ignores: ["build/"] },
  js.configs.recommended,
  typescript.configs.strict,
  { rules: { eqeqeq: "error", "max-lines": ["error", 300] } },
  { files: ["src/**/*.{ts,tsx}"], rules: { "no-restricted-syntax": ["error", rawMarkup] } },
);
