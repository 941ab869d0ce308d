import js from "@eslint/js";

// The type checker knows the browser's globals, and finds any other undefined name.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
