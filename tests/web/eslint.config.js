import js from '@eslint/js';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc', 'cookie'];

export default [
  js.configs.recommended,
  {
    rules: {
      'no-undef': 'off', // the type checker knows the globals
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...MARKUP_SINKS.map((property) => ({ property }))],
    },
  },
];
