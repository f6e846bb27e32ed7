/** Names all that the output declares. What a .qtn file names comes first, so that it keeps its name where it can. */
import * as engine from '../index.js';
import { ComponentDef } from '../schema/component.js';
import { Names } from './names.js';
import type { Project } from './project.js';
import type { Report } from './report.js';
import type { BlockNode, Declaration, Word } from './syntax.js';

/** Names that the output always gives the same meaning. */
const FIXED = ['t', 'component', 'message', 'extend', 'components', 'singletons', 'messages', 'WeakMap'];

/** A protocol cannot hold two components of one name. */
const ENGINE_COMPONENTS = new Set(
  Object.values<unknown>(engine).flatMap((value) => (value instanceof ComponentDef ? [value.name] : [])),
);

type Suffix = '' | 'Values' | 'Fields' | 'Prototype' | 'Extension';

export class Exports {
  private readonly names = new Names(FIXED);
  private readonly given = new Map<Declaration, Partial<Record<Suffix, string>>>();
  private readonly own = new Map<string, string>();

  constructor(
    { scope }: Project,
    private readonly report: Report,
  ) {
    const declared = [...scope.types.values(), ...scope.constants.values()];
    const isFree = ({ kind, name: { text } }: Declaration): boolean =>
      !this.names.has(text) && !(kind === 'component' && ENGINE_COMPONENTS.has(text));
    for (const node of declared) if (isFree(node)) this.give(node, node.name.text);
    for (const node of declared) if (!this.given.has(node)) this.give(node, node.name.text, `${node.name.text}_`);
    if (scope.input) this.give(scope.input, 'Input');
    if (scope.global) this.give(scope.global, 'Globals');
    for (const [name, node] of scope.events) this.give(node, `Event${name}`);
    for (const [name, node] of scope.signals) this.give(node, `Signal${name}`);
  }

  private give(node: Declaration, wanted: string, first = wanted): void {
    this.given.set(node, { '': this.take(node.name, wanted, first) });
  }

  private take(at: Word, wanted: string, first = wanted): string {
    const name = this.names.take(first);
    if (name === wanted) return name;
    const by = ENGINE_COMPONENTS.has(wanted) ? 'a component of the engine' : 'TypeScript or another definition';
    this.report.warning(at, `The name ${wanted} is taken by ${by}, so this is exported as ${name}.`);
    return name;
  }

  /** The name of a declaration, or of something that belongs to it. */
  of(node: Declaration, suffix: Suffix = ''): string {
    const names = this.given.get(node)!;
    return (names[suffix] ??= this.take(node.name, `${names['']}${suffix}`));
  }

  /** The object of fields that a block has, as a type inside another. */
  fieldsOf(node: BlockNode): string {
    return this.of(node, node.kind === 'component' || node.kind === 'global' ? 'Fields' : '');
  }

  /** A name for an import or a helper, which gives way to any of the project's. */
  helper(wanted: string): string {
    if (!this.own.has(wanted)) this.own.set(wanted, this.names.take(wanted));
    return this.own.get(wanted)!;
  }

  /** A type of JavaScript's, which a declaration may hide. */
  builtIn(name: string): string {
    return this.names.has(name) ? `globalThis.${name}` : name;
  }
}
