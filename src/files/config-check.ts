/** Checks a replication config's file as far as is possible without an object to bind. */
import { parseReplicationConfig } from '../bindings/config-file.js';
import { checkSmoothing, type ConfigEntry, placeOf, type ReplicationConfig } from '../bindings/config.js';
import { typeNameOf } from '../bindings/slot.js';
import { messageOf, show } from '../errors.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { LocalType } from '../schema/values/scalars.js';
import { readSource } from '../text/decode.js';
import { FileError } from '../text/problem.js';
import { Cursor } from './cursor.js';
import type { Findings } from './findings.js';
import { JsonDocument } from './json.js';

/** The fields that an entry may name, by label. */
export function bindableFields(components: ReadonlyMap<string, ComponentDef>): Map<string, FieldDef> {
  const fields = [...components.values()].flatMap((component) => component.fields);
  return new Map(fields.filter(({ type }) => !(type instanceof LocalType)).map((field) => [field.label, field]));
}

function checkField(entry: ConfigEntry, cursor: Cursor, fields: ReadonlyMap<string, FieldDef>): void {
  const place = placeOf(entry, Number(cursor.key));
  const field = fields.get(entry.field!);
  if (!field) {
    const hint = cursor.findings.suggest(entry.field!, () => fields.keys());
    return cursor.at('field').fail(`${place} has a wrong field: there is no ${show(entry.field)} to bind.${hint}`);
  }
  const declared = typeNameOf(field.type);
  if ((entry.type ?? declared) !== declared) {
    const cause = `${place} has a wrong type, ${entry.type}: ${field.label} is ${declared}`;
    return cursor.at('type').fail(`${cause}. Write that, or no type.`);
  }
  try {
    checkSmoothing({ ...entry }, declared, place);
  } catch (error) {
    cursor.fail(messageOf(error));
  }
}

/** @param components Left out, the fields that entries name are taken on trust. */
export function checkConfigFile(
  file: string,
  content: string | Uint8Array,
  findings: Findings,
  components?: ReadonlyMap<string, ComponentDef>,
): void {
  let config: ReplicationConfig;
  try {
    config = parseReplicationConfig(content, file);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return error.problems.forEach((problem) => findings.add(problem));
  }
  if (!components) return;
  const document = new JsonDocument(readSource(file, content), () => {});
  const entries = new Cursor(document, findings, document.value).at('entries');
  const fields = bindableFields(components);
  config.entries.forEach((entry, index) => {
    if (entry.field !== undefined) checkField(entry, entries.at(String(index)), fields);
  });
}
