/** A project with every name looked up and every limit checked: all that the output is written from. */
import { parse as parseFP } from '../math/fp.js';
import { LARGEST_FP } from '../math/fp-round.js';
import { type Block, Blocks } from './blocks.js';
import { ALIASES, type Shape } from './builtins.js';
import { enumerate, type Enumeration } from './enums.js';
import { distinctNames } from './names.js';
import { type Report, where } from './report.js';
import { Resolver } from './resolver.js';
import { integerOf, Scope } from './scope.js';
import type { BlockNode, Declaration, DirectiveNode, EnumNode, SignalNode, Word } from './syntax.js';

/** A hand-written module: `Name.extension.ts` or `Name.field.ts`. */
export interface HandWritten {
  readonly kind: 'extension' | 'field';
  readonly name: string;
  readonly file: string;
  /** How the output imports it. */
  readonly specifier: string;
}

export interface Signal {
  readonly node: SignalNode;
  readonly shapes: readonly Shape[];
}

export class Project {
  readonly scope: Scope;
  readonly constants = new Map<DirectiveNode, bigint | number>();
  readonly maxPlayers: bigint | undefined;
  readonly enums = new Map<EnumNode, Enumeration>();
  readonly blocks: ReadonlyMap<BlockNode, Block>;
  readonly signals: readonly Signal[];
  readonly extensions = new Map<BlockNode, HandWritten>();
  readonly supplied = new Map<string, HandWritten>();

  constructor(
    declarations: readonly Declaration[],
    handWritten: readonly HandWritten[],
    private readonly report: Report,
  ) {
    const scope = (this.scope = new Scope(declarations, report));
    for (const node of scope.constants.values()) this.constants.set(node, this.valueOf(node));
    this.maxPlayers = this.countPlayers();
    for (const node of scope.types.values())
      if ('members' in node) this.enums.set(node, enumerate(node, scope, report));
    for (const module of handWritten) this.place(module);
    const resolver = new Resolver(scope, this.enums, new Set(this.supplied.keys()), report);
    this.blocks = new Blocks(scope, resolver, report).ordered;
    this.signals = [...scope.signals.values()].map((node) => {
      distinctNames(node.parameters, node.name.text, report);
      return { node, shapes: node.parameters.map(({ type }) => resolver.shapeOf(type, false)) };
    });
    resolver.checkImports();
    for (const [name, { file }] of this.supplied) {
      if (resolver.used.has(name) || (scope.imports.has(name) && !scope.types.has(name))) continue;
      const cause = scope.types.has(name) ? `A .qtn file declares ${name}` : `No field has the type ${name}`;
      report.warning(file, () => `${cause}, so this file is not used.${report.suggest(name, resolver.unknown)}`);
    }
  }

  private countPlayers(): bigint | undefined {
    let last: { word: Word; count: bigint } | undefined;
    for (const word of this.scope.playerCounts) {
      const count = this.scope.integer(word);
      if (count === undefined) continue;
      if (count < 1n) this.report.error(word, `The number of players is ${count}, but must be 1 or more.`);
      else if (last && last.count !== count) {
        this.report.warning(
          word,
          `This replaces the ${last.count} players of ${where(last.word)}. Keep one of the two.`,
        );
      }
      last = { word, count };
    }
    return last?.count;
  }

  private valueOf({ value }: DirectiveNode): bigint | number {
    const whole = integerOf(value!.text);
    if (whole !== undefined) return whole;
    if (Math.abs(Number(value!.text)) < LARGEST_FP) return parseFP(value!.text);
    this.report.error(value!, `An FP lies between -${LARGEST_FP} and ${LARGEST_FP}. Use a smaller number.`);
    return 0;
  }

  private place(module: HandWritten): void {
    const { kind, name, file } = module;
    const { types, global } = this.scope;
    if (kind === 'field') return this.keep(this.supplied, ALIASES.get(name) ?? name, module);
    const node = types.get(name) ?? (name === 'Globals' ? global : undefined);
    if (node?.kind === 'component' || node?.kind === 'global') return this.keep(this.extensions, node, module);
    this.report.warning(file, () => {
      const components = [...types].filter(([, type]) => type.kind === 'component').map(([key]) => key);
      // The space keeps the name from being passed over as the very one that was given.
      const meant = this.report.suggest(name.replace(/_?Prototype$/, ' '), components);
      return `No .qtn file has a component ${name}, so this extension is not used.${meant}`;
    });
  }

  private keep<Key>(modules: Map<Key, HandWritten>, key: Key, module: HandWritten): void {
    const first = modules.get(key);
    if (first) this.report.error(module.file, `${first.file} is also for ${module.name}. Keep one of the two.`);
    else modules.set(key, module);
  }
}
