import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const TIME = 'The core reads no clock and sets no timer: take the time as an argument.';
const CHANCE = 'A run must be repeatable: take a seeded source of numbers as an argument.';
const CLOCKS = ['performance', 'setTimeout', 'setInterval', 'setImmediate', 'requestAnimationFrame'];

export default defineConfig(
  globalIgnores(['**/dist/', '.cache/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      '@typescript-eslint/no-explicit-any': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      // `import { type A }` still loads the module, which would hide a run-time cycle from the layer check.
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
  {
    files: ['{src,bench,template,examples}/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  {
    // The inspector's page infers the types of its answers from the code that makes them.
    files: ['src/inspector/**'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'off' },
  },
  {
    // Pages with a strict content security policy forbid code made from strings.
    files: ['src/**'],
    languageOptions: { globals: globals.browser },
    rules: { 'no-eval': 'error', 'no-implied-eval': 'error', 'no-new-func': 'error' },
  },
  {
    files: ['src/**'],
    ignores: [
      'src/browser/**',
      'src/node/**',
      'src/inspector/**',
      'src/nats/**',
      'src/cli/**',
      'src/testing/conditioner.ts',
    ],
    rules: {
      'no-restricted-globals': [
        'error',
        { globals: CLOCKS.map((name) => ({ name, message: TIME })), checkGlobalObject: true },
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: TIME },
        { object: 'process', property: 'hrtime', message: TIME },
        { object: 'Math', property: 'random', message: CHANCE },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: TIME },
      ],
    },
  },
);
