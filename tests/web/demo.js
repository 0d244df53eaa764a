// What the command line says of the demo.
import { execFileSync } from 'node:child_process';

/** @param {string} line */
export const muster = (line) =>
  execFileSync('muster', [...line.split(' '), '--demo'], { encoding: 'utf8', stdio: 'pipe' });

/** @type {(line: string) => Record<string, Record<string, any>[]>} */
export const tablesOf = (line) => JSON.parse(muster(`${line} --json`)).tables;

/**
 * The number that a page writes as "1,234".
 * @param {string} text
 */
export const figure = (text) => Number(text.replaceAll(',', ''));
