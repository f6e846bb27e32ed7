/** Compiles a project in memory: from the contents of its files to the text of the generated ones. */
import type { IToken } from 'chevrotain';
import { readSource } from '../text/decode.js';
import { FileError } from '../text/problem.js';
import type { Source } from '../text/source.js';
import { IndexWriter } from './emit-index.js';
import { TypesWriter } from './emit-types.js';
import { Exports } from './exports.js';
import { Module } from './module.js';
import { parse } from './parser.js';
import { type HandWritten, Project } from './project.js';
import type { Report } from './report.js';
import type { Declaration } from './syntax.js';
import { tokenize } from './tokens.js';

export interface QtnFile {
  /** As problems name it. */
  readonly file: string;
  /** As the output names it, which must not depend on where the project is. */
  readonly label: string;
  readonly content: string | Uint8Array;
}

export interface Output {
  /** By file name, each after those that it imports. */
  readonly files: ReadonlyMap<string, string>;
  readonly project: Project;
}

/** Comments in a legacy encoding are common in C# projects, and do no harm. */
function read({ file, content }: QtnFile): [Source, IToken[]] {
  try {
    const source = readSource(file, content);
    return [source, tokenize(source.text)];
  } catch (error) {
    if (typeof content === 'string' || !(error instanceof FileError) || content.includes(0)) throw error;
    const source = readSource(file, new TextDecoder().decode(content));
    const tokens = tokenize(source.text);
    if (tokens.some(({ image }) => image.includes('\ufffd'))) throw error;
    return [source, tokens];
  }
}

function declarationsOf(file: QtnFile, report: Report): Declaration[] {
  try {
    return parse(...read(file), report);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    for (const problem of error.problems) report.add(problem);
    return [];
  }
}

/** Returns nothing if the report has an error. */
export function compile(
  files: readonly QtnFile[],
  handWritten: readonly HandWritten[],
  report: Report,
): Output | undefined {
  const declarations = files.flatMap((file) => (report.isFull ? [] : declarationsOf(file, report)));
  const project = new Project(declarations, handWritten, report);
  if (report.failed) return undefined;
  const exports = new Exports(project, report);
  const labels = new Map(files.map(({ file, label }) => [file, label]));
  const [types, index] = [new Module(exports, labels), new Module(exports, labels)];
  const referred = new TypesWriter(project, exports, types).write();
  new IndexWriter(project, exports, index).write(referred);
  return { files: new Map(Object.entries({ 'types.ts': types.toString(), 'index.ts': index.toString() })), project };
}
