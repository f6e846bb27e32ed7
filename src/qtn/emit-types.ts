/** Writes types.ts: constants, enums and objects of fields, which is all that an extension can be built from. */
import type { Block } from './blocks.js';
import type { Enumeration } from './enums.js';
import type { Exports } from './exports.js';
import { isSafe, listed, type Module, numeral, quoted } from './module.js';
import { INDEX, isExcluded, Printer, stateOf, TYPES } from './printer.js';
import type { Project } from './project.js';
import type { Declaration } from './syntax.js';

export function componentsOf({ blocks }: Project): Block[] {
  return [...blocks.values()].filter(({ node }) => node.kind === 'component' || node.kind === 'global');
}

export class TypesWriter {
  private readonly printer: Printer;

  constructor(
    private readonly project: Project,
    private readonly exports: Exports,
    private readonly module: Module,
  ) {
    this.printer = new Printer(project, exports, module, TYPES);
  }

  /** Returns the components that index.ts must hand over once they are defined. */
  write(): ReadonlySet<Declaration> {
    const { project, exports, module } = this;
    for (const [node, value] of project.constants) {
      const note =
        typeof value === 'number' && value !== Number(node.value!.text)
          ? ` // ${Number(node.value!.text)} as an FP`
          : '';
      module.add(node.name, `export const ${exports.of(node)} = ${numeral(value)};${note}`);
    }
    if (project.maxPlayers !== undefined) {
      module.add(undefined, `export const ${exports.helper('maxPlayers')} = ${numeral(project.maxPlayers)};`);
    }
    for (const enumeration of project.enums.values())
      module.add(enumeration.node.name, ...this.enumeration(enumeration));
    for (const block of project.blocks.values()) {
      if (block.node.kind !== 'event') module.add(block.node.name, ...this.block(block));
    }
    this.writeDefined();
    this.writeExtend();
    return this.printer.referred;
  }

  private enumeration({ node, isFlags, names, values }: Enumeration): string[] {
    const name = this.exports.of(node);
    const isBig = ![...values.values()].every(isSafe);
    const numbers = [...values].map(([key, value]) => `${key}: ${numeral(value, isBig)}`);
    const members = isFlags
      ? [...names.values()].map(quoted)
      : [...values].map(([key, value]) => `${key}: ${quoted(names.get(value)!)}`);
    const type = isFlags ? `{ [flag in (typeof ${name})[number]]: boolean }` : `(typeof ${name})[keyof typeof ${name}]`;
    return [
      listed(`export const ${name} = `, isFlags ? '[]' : '{}', members, ' as const;'),
      `export type ${name} = ${names.size > 0 ? type : 'number'};`,
      listed(`export const ${this.exports.of(node, 'Values')} = `, '{}', numbers, ' as const;'),
    ];
  }

  private block(block: Block): string[] {
    const { exports, printer } = this;
    const { kind } = block.node;
    const [name, fields] = [exports.fieldsOf(block.node), stateOf(block)];
    const members = fields.map((field) => printer.member(field, isExcluded(block, field)));
    const object = listed(`export const ${name} = `, '{}', members, ';', 0);
    if (kind === 'component' || kind === 'global') return [object];
    if (kind !== 'union' || fields.length === 0) {
      return [object, `export type ${name} = ${this.module.engineType('LiveValues')}<typeof ${name}>;`];
    }
    const variants = fields.map(({ key, shape }) => `  | { type: ${quoted(key)}; value: ${printer.type(shape)} }`);
    return [object, `export type ${name} =`, ...variants, '  | null;'];
  }

  private writeDefined(): void {
    const names = [...this.printer.referred].map((node) => this.printer.named(this.exports.of(node), true, INDEX));
    if (names.length === 0) return;
    this.module.add(
      undefined,
      '/** The components that fields refer to. index.ts fills it in. */',
      `export const ${this.exports.helper('defined')} = {} as {`,
      ...names.map((name) => `  ${name}: typeof ${name};`),
      '};',
    );
  }

  private writeExtend(): void {
    const { exports, module } = this;
    const nodes = componentsOf(this.project).map(({ node }) => node);
    if (nodes.length === 0) return module.add(undefined, 'export {};');
    const [all, none] = [exports.helper('ComponentFields'), exports.helper('NoFields')];
    const options = `${module.engineType('ComponentOptions')}<Name, ${all}[Name], Rpcs, Extra, Hints>`;
    module.add(
      undefined,
      `interface ${all} {`,
      ...nodes.map((node) => `  ${exports.of(node)}: typeof ${exports.fieldsOf(node)};`),
      '}',
      `type ${none} = { [key in never]: never };`,
      '',
      "/** Types a component's options, for the default export of its Name.extension.ts. */",
      `export function extend<Name extends keyof ${all}, Rpcs = ${none}, Extra = ${none}, Hints = ${none}>(`,
      `  _component: Name,`,
      `  options: ${options},`,
      `): ${options} {`,
      '  return options;',
      '}',
    );
  }
}
