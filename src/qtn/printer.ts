/** Writes a shape as a field or as a TypeScript type, and imports what that takes. */
import { type Block, blocksIn, type Field } from './blocks.js';
import { integer, type IntegerType, type Shape } from './builtins.js';
import type { Exports } from './exports.js';
import { inComment, type Module, quoted } from './module.js';
import type { Project } from './project.js';
import { attributeOf, type Declaration } from './syntax.js';

export const TYPES = './types.js';
export const INDEX = './index.js';
const EMPTY = '{ [key: string]: never }';

/** The fields that are state, as opposed to data that only the prototype has. */
export function stateOf({ fields }: Block): Field[] {
  return fields.filter(({ node }) => !attributeOf(node, 'OnlyInPrototype'));
}

export function isExcluded(block: Block, { node, shape }: Field): boolean {
  // A marked struct is excluded where it is used, so that an extension can still take it for its extra data.
  const holders = [...(block.node.kind === 'component' ? [block.node] : []), node, ...blocksIn(shape)];
  return holders.some((holder) => attributeOf(holder, 'ExcludeFromPrototype'));
}

function notesOn({ node }: Field): string[] {
  const tooltip = attributeOf(node, 'Tooltip')?.args[0]?.text.replace(/^"|"$/g, '');
  const hint = attributeOf(node, 'ReplaceTypeHint')?.args[0]?.text.replace(/^"|"$/g, '');
  return [
    tooltip?.replace(/\\(.)/g, (_, escaped: string) => (/[nrt]/.test(escaped) ? ' ' : escaped)),
    hint && `Authors write it as ${hint}: give the extension typeHints and convert.`,
    node.modifiers.includes('local') && 'Send the event only to this player.',
    node.modifiers.includes('remote') && 'Send the event to everyone but this player.',
  ].filter((note) => typeof note === 'string');
}

export class Printer {
  /** The components that a field refers to before they are defined. */
  readonly referred = new Set<Declaration>();

  /** @param home The module's own specifier. */
  constructor(
    private readonly project: Project,
    private readonly exports: Exports,
    private readonly module: Module,
    private readonly home: typeof TYPES | typeof INDEX,
  ) {}

  /** A name that `from` declares. */
  named(name: string, isType = false, from = TYPES): string {
    return from === this.home ? name : this.module.need(from, name, isType);
  }

  /** `key: field`, below its notes. */
  member(field: Field, excluded = false): string {
    const notes = inComment(notesOn(field).join(' '));
    const options = excluded ? ['excludeFromPrototype: true'] : [];
    return `${notes && `/** ${notes} */\n`}${field.key}: ${this.field(field.shape, options)}`;
  }

  field(shape: Shape, options: readonly string[] = []): string {
    const call = (maker: string, args: readonly string[], own: readonly string[] = []): string =>
      `${this.module.engine('t')}.${maker}(${[...args, ...optionsOf([...own, ...options])].join(', ')})`;
    switch (shape.kind) {
      case 'leaf':
        return call(shape.maker, [], shape.range ? [`...${this.range(shape.range)}`] : shape.options);
      case 'supplied':
        return `${this.supplier(shape.name, false)}(${optionsOf(options).join()})`;
      case 'prototypeRef':
        return call('prototypeRef', [`() => ${this.component(shape.component)}`]);
      case 'array':
        return call('array', [this.field(shape.element), String(shape.length)]);
      case 'map':
        return call('map', [this.field(shape.key), this.field(shape.element)]);
      case 'struct': {
        const members = Object.entries(shape.members).map(([name, member]) => `${name}: ${this.field(member)}`);
        return call('struct', [`{ ${members.join(', ')} }`]);
      }
      case 'block': {
        const block = this.project.blocks.get(shape.node)!;
        if (stateOf(block).length === 0) return call(`json<${EMPTY}>`, [], ['default: {}', 'max: 2']);
        const members = this.named(this.exports.fieldsOf(shape.node));
        return shape.node.kind === 'union' ? call('optional', [`t.union(${members})`]) : call('struct', [members]);
      }
      case 'enum': {
        const { isFlags, names, values, base } = this.project.enums.get(shape.node)!;
        if (names.size === 0) return this.field(integer(base), options);
        const name = this.named(this.exports.of(shape.node));
        if (isFlags) return call('flags', [name]);
        // As in C#, a field starts at the member that is 0.
        const [[first], zero] = [names.values(), names.get(0n)];
        const start = zero === undefined || zero === first ? [] : [`default: ${quoted(zero)}`];
        const all = `Object.values(${name})`;
        return call(
          'enum',
          [names.size < values.size ? `[...new ${this.exports.builtIn('Set')}(${all})]` : all],
          start,
        );
      }
      default:
        return call(shape.kind, [this.field(shape.element)]);
    }
  }

  /** The type of a live value. */
  type(shape: Shape): string {
    switch (shape.kind) {
      case 'leaf': {
        const type = /^[A-Z]/.test(shape.type) ? this.module.engineType(shape.type) : shape.type;
        const args = shape.maker === 'prototypeRef' ? `<${this.module.engineType('AnyComponent')}, boolean>` : '';
        return `${type}${args}${shape.nullable ? ' | null' : ''}`;
      }
      case 'supplied': {
        const field = `${this.exports.builtIn('ReturnType')}<typeof ${this.supplier(shape.name, true)}>`;
        return `${this.module.engineType('LiveValues')}<{ value: ${field} }>['value']`;
      }
      case 'prototypeRef':
        return `${this.named(this.exports.of(shape.component, 'Prototype'), true, INDEX)} | null`;
      case 'optional':
        return `${this.type(shape.element)} | null`.replace(/^(unknown) \| null$/, '$1');
      case 'set':
        return `${this.exports.builtIn('Set')}<${this.keyType(shape.element)}>`;
      case 'map':
        return `${this.exports.builtIn('Map')}<${this.keyType(shape.key)}, ${this.type(shape.element)}>`;
      case 'struct': {
        const members = Object.entries(shape.members).map(([name, member]) => `${name}: ${this.type(member)}`);
        return `{ ${members.join('; ')} }`;
      }
      case 'block':
        if (shape.node.kind !== 'component') return this.named(this.exports.of(shape.node), true);
        return `${this.module.engineType('LiveValues')}<typeof ${this.named(this.exports.fieldsOf(shape.node), true)}>`;
      case 'enum':
        return this.named(this.exports.of(shape.node), true);
      default: {
        const element = this.type(shape.element);
        return element.endsWith('| null') ? `(${element})[]` : `${element}[]`;
      }
    }
  }

  private keyType(shape: Shape): string {
    return this.type(shape).replace(/ \| null$/, '');
  }

  private range({ name, min, max }: IntegerType): string {
    const constant = this.exports.helper(name.toUpperCase());
    this.module.helpers.set(constant, `const ${constant} = { min: ${min}, max: ${max} };`);
    return constant;
  }

  private supplier(name: string, isType: boolean): string {
    const { specifier } = this.project.supplied.get(name)!;
    return this.module.need(specifier, 'default', isType, this.exports.helper(`${name}Field`));
  }

  /** Extensions import types.ts, so it must load without index.ts, which imports them. */
  private component(node: Declaration): string {
    if (this.home === INDEX) return this.exports.of(node);
    this.referred.add(node);
    return `${this.exports.helper('defined')}.${this.exports.of(node)}`;
  }
}

function optionsOf(options: readonly string[]): string[] {
  if (options.length === 0) return [];
  return [options.length === 1 && options[0].startsWith('...') ? options[0].slice(3) : `{ ${options.join(', ')} }`];
}
