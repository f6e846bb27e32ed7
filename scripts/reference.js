/** Writes docs/reference.md from the doc comments of what the package exports. A test fails while it is out of date. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, root } from './lib/process.js';
import { install } from './lib/setup.js';

await install();
const { ENTRY_POINTS, programOf } = await import('./reference/api.js');
const { referenceOf } = await import('./reference/page.js');

const { text, problems } = referenceOf(programOf([]), ENTRY_POINTS);
if (problems.length > 0) fail(problems.join('\n'));
writeFileSync(join(root, 'docs/reference.md'), text);
console.log('Wrote docs/reference.md.');
