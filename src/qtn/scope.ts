/** The names of a project. Its files form one scope, in which events and signals have names of their own. */
import { type Report, where } from './report.js';
import type { BlockNode, Declaration, DirectiveNode, EnumNode, FieldNode, ImportNode } from './syntax.js';
import { lastName, type SignalNode, type TypeNode, type Word } from './syntax.js';

const PLAYER_PRAGMAS = ['max_players', 'player_count'];

export const isNumeral = ({ text }: Word): boolean => /^-?\d/.test(text);

/** The value of a numeral, unless it has a fraction. */
export function integerOf(text: string): bigint | undefined {
  if (text.includes('.')) return undefined;
  return text.startsWith('-') ? -BigInt(text.slice(1)) : BigInt(text);
}

function spell({ name, args, size, nullable }: TypeNode): string {
  return `${name.text}<${args.map(spell).join()}>[${size ? spell(size) : ''}]${nullable}`;
}

function signatureOf({ parameters }: SignalNode): string {
  return parameters.map(({ type, byReference }) => spell(type) + byReference).join();
}

export class Scope {
  readonly constants = new Map<string, DirectiveNode>();
  readonly types = new Map<string, BlockNode | EnumNode>();
  readonly imports = new Map<string, ImportNode>();
  readonly events = new Map<string, BlockNode>();
  readonly signals = new Map<string, SignalNode>();
  /** All `input` blocks as one, and all `global` blocks. */
  readonly input: BlockNode | undefined;
  readonly global: BlockNode | undefined;
  /** What each pragma gives for the number of players. */
  readonly playerCounts: readonly Word[];

  constructor(
    declarations: readonly Declaration[],
    private readonly report: Report,
  ) {
    for (const declaration of declarations) this.declare(declaration);
    [this.input, this.global] = (['input', 'global'] as const).map((kind) => {
      const blocks = declarations.filter((node): node is BlockNode => node.kind === kind);
      return blocks[0] && { ...blocks[0], attributes: [], fields: this.merge(blocks) };
    });
    const pragmas = declarations.filter((node): node is DirectiveNode => node.kind === 'pragma');
    this.playerCounts = pragmas.flatMap(({ name, value }) => (PLAYER_PRAGMAS.includes(name.text) && value) || []);
  }

  /** Real projects repeat a field in another block. One whose type differs is kept, and refused as a twin later. */
  private merge(blocks: readonly BlockNode[]): FieldNode[] {
    const earlier = new Map<string, FieldNode>();
    return blocks.flatMap(({ fields }) => {
      const own = fields.filter(({ name, type }) => {
        const first = earlier.get(name.text);
        if (!first || spell(first.type) !== spell(type)) return true;
        this.report.warning(name, `${name.text} is also declared at ${where(first.name)}, so the two are one field.`);
        return false;
      });
      for (const field of own) earlier.set(field.name.text, field);
      return own;
    });
  }

  private declare(node: Declaration): void {
    switch (node.kind) {
      case 'define':
        return this.add(this.constants, node, (first) => first.value!.text === node.value!.text);
      case 'signal':
        return this.add(this.signals, node, (first) => signatureOf(first) === signatureOf(node));
      case 'import':
        return this.add(this.imports, node, (first) => first.of === node.of);
      case 'event':
        return this.add(this.events, node);
      case 'component':
      case 'struct':
      case 'union':
      case 'enum':
      case 'flags':
        return this.add(this.types, node);
    }
  }

  private add<T extends Declaration>(names: Map<string, T>, node: T, repeats?: (first: T) => boolean): void {
    const name = lastName(node.name);
    const first = names.get(name);
    if (!first) names.set(name, node);
    else if (!repeats?.(first)) this.report.twice(node.name, first.name, name);
  }

  /** A whole number, written out or as a constant. Anything else is reported. */
  integer(word: Word, others: Iterable<string> = []): bigint | undefined {
    const numeral = isNumeral(word) ? word : this.constants.get(lastName(word))?.value;
    if (!numeral) {
      const candidates = (): string[] => [...this.constants.keys(), ...others];
      this.report.missing(word, `There is no constant ${word.text}.`, candidates, 'Declare it with #define.');
      return undefined;
    }
    const value = integerOf(numeral.text);
    const what = numeral === word ? word.text : `${word.text}, which is ${numeral.text},`;
    if (value === undefined) this.report.error(word, `${what} has a fraction. Use a whole number here.`);
    return value;
  }
}
