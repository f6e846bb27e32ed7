/** Reads a replication config from JSON as people write it: in any encoding, with comments and trailing commas. */
import { isRecord } from '../checks.js';
import { badArgument, messageOf, show } from '../errors.js';
import { readSource } from '../text/decode.js';
import { FileError, type Problem } from '../text/problem.js';
import type { Source } from '../text/source.js';
import { checkConfig, CONFIG_VERSION, type ReplicationConfig } from './config.js';

const MAX_CONFIG_LENGTH = 4 * 2 ** 20;

/** A string, a comment, punctuation, or a run of anything else. What is left open runs to the end. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)|[{}[\],:]|[^ \t\n"{}[\],:/]+|\//g;

interface Scan {
  /** Strict JSON, in which everything is where it was. */
  readonly json: string;
  /** Where each entry starts. */
  readonly starts: number[];
}

function fileError(source: Source, offset: number, message: string): FileError {
  return new FileError([source.problem(offset, 1, message)]);
}

function parseToken(source: Source, token: string, offset: number): unknown {
  try {
    return JSON.parse(token);
  } catch {
    const fix = token[0] === '"' ? 'Close it on its line, and double each backslash' : 'Put text in double quotes';
    throw fileError(source, offset, `${show(token)} is not JSON. ${fix}.`);
  }
}

function scan(source: Source): Scan {
  const { text } = source;
  const parts: string[] = [];
  const starts: number[] = [];
  /** The keys so far of each object or array that is open. */
  const open: Set<unknown>[] = [];
  let last = { token: '', index: 0, part: 0, value: undefined as unknown };
  let end = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    parts.push(text.slice(end, index), token);
    end = index + token.length;
    if (/^\/[/*]/.test(token)) {
      if (token[1] === '*' && !token.slice(2).endsWith('*/'))
        throw fileError(source, index, 'Close this comment with */.');
      parts[parts.length - 1] = ' '.repeat(token.length);
      continue;
    }
    const closes = token === '}' || token === ']';
    if (closes && last.token === ',') parts[last.part] = ' ';
    if (!closes && open.length === 2 && '[,'.includes(last.token)) starts.push(index);
    if (token === '{' || token === '[') open.push(new Set());
    else if (closes) open.pop();
    else if (token === ':' && open.at(-1)?.has(last.value)) {
      throw fileError(source, last.index, `${show(last.value)} is given twice. Keep one.`);
    } else if (token === ':') open.at(-1)?.add(last.value);
    const value = '{}[],:'.includes(token) ? undefined : parseToken(source, token, index);
    last = { token, index, part: parts.length - 1, value };
  }
  if (last.token === '') throw fileError(source, 0, 'The file is empty. Write { "version": 1, "entries": [] }.');
  if (open.length > 0) throw fileError(source, end, 'A bracket is still open: the file may be cut short.');
  return { json: parts.join(''), starts };
}

function parse(source: Source, json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    const message = `This is not JSON: ${messageOf(error)}. Check the commas, colons and brackets.`;
    // Not every engine says where.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    if (position !== undefined) throw fileError(source, Number(position), message);
    throw new FileError([{ severity: 'error', file: source.file, message }]);
  }
}

/**
 * Reads the text or the bytes of a config file. It throws `BAD_FILE` with the line of each wrong entry.
 * @param file The name to give it in errors.
 */
export function parseReplicationConfig(content: string | Uint8Array, file = 'config'): ReplicationConfig {
  if (typeof content !== 'string' && !(content instanceof Uint8Array)) {
    throw badArgument(`parseReplicationConfig needs text or a Uint8Array, but got ${show(content)}.`);
  }
  const source = readSource(file, content);
  if (source.text.length > MAX_CONFIG_LENGTH) {
    throw fileError(source, 0, `A config has at most ${MAX_CONFIG_LENGTH} characters. Check that this file is one.`);
  }
  const { json, starts } = scan(source);
  const given = parse(source, json);
  const start = json.search(/\S/);
  if (isRecord(given) && given.version === undefined) {
    throw fileError(source, start, `The config has no version. Add "version": ${CONFIG_VERSION}.`);
  }
  const problems: Problem[] = [];
  const refuse = (error: unknown, index: number): void =>
    void problems.push(source.problem(starts[index] ?? start, 1, messageOf(error)));
  try {
    const config = checkConfig(given, refuse);
    if (problems.length === 0) return config;
  } catch (error) {
    refuse(error, -1);
  }
  throw new FileError(problems);
}
