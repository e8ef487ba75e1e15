const globals = require('globals')

module.exports = [{ ...require('@eslint/js').configs.recommended, files: ['**/*.{cjs,mjs}'], languageOptions: { globals: globals.node, ecmaVersion: 2022 } }]
