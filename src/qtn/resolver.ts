/** Finds the shape of each type as it is written. After an error it returns a stand-in, so that checking goes on. */
import { MAX_BYTES, MAX_ELEMENTS } from '../limits.js';
import { didYouMean } from '../text/suggest.js';
import { ALIASES, ASSET, BOOL, BUILTINS, integer, PREFAB, PROTOTYPE, type Shape } from './builtins.js';
import { text, UNKNOWN, WORLD } from './builtins.js';
import { baseOf, type Enumeration } from './enums.js';
import type { Report } from './report.js';
import { isNumeral, type Scope } from './scope.js';
import { type BlockNode, type EnumNode, type ImportNode, lastName, type TypeNode, type Word } from './syntax.js';

/** How each type with arguments or a size is written. */
const FORMS = new Map(
  Object.entries({
    array: 'array<Type>[size]',
    bitset: 'bitset[size]',
    list: 'list<Type>',
    hash_set: 'hash_set<Type>',
    dictionary: 'dictionary<Key, Value>',
    QString: 'QString<size>',
    QStringUtf8: 'QStringUtf8<size>',
    AssetRef: 'asset_ref<Class>',
    ComponentPrototypeRef: 'ComponentPrototypeRef<Component>',
  }),
);

export class Resolver {
  /** The names in `supplied` that some type uses. */
  readonly used = new Set<string>();
  /** The types that have been warned of. */
  readonly unknown = new Set<string>();

  /** @param supplied The types that a hand-written file gives a field for. */
  constructor(
    private readonly scope: Scope,
    private readonly enums: ReadonlyMap<EnumNode, Enumeration>,
    private readonly supplied: ReadonlySet<string>,
    private readonly report: Report,
  ) {}

  /** @param isStored False for a signal's parameter, which is only a TypeScript type. */
  shapeOf(node: TypeNode, isStored = true): Shape {
    const shape = this.plainShapeOf(node, isStored);
    return node.nullable && shape.kind !== 'optional' ? { kind: 'optional', element: shape } : shape;
  }

  private plainShapeOf(node: TypeNode, isStored: boolean): Shape {
    const { name, args, size } = node;
    if (isNumeral(name)) return this.refuse(name, `Expected a type, but found the number ${name.text}.`);
    const written = lastName(name);
    const key = ALIASES.get(written) ?? written;
    const form = FORMS.get(key);
    const isBare = args.length === 0 && !size;
    if (isBare && (!form || BUILTINS.has(key) || this.scope.types.has(written))) return this.named(name, isStored);
    if (form) {
      const count = form.includes(',') ? 2 : Number(form.includes('<'));
      const fits = args.length === count && form.includes('[') === (size !== undefined);
      return fits ? this.formed(key, node, isStored) : this.refuse(name, `This type is written ${form}.`);
    }
    const meant = didYouMean(written, [...FORMS.keys(), 'asset_ref']);
    if (size) return this.refuse(name, `${written} takes no size.${meant || ' Write array<Type>[size].'}`);
    if (meant && isStored) return this.refuse(name, `There is no type ${written}<…>.${meant}`);
    return this.named(name, isStored);
  }

  private formed(key: string, { name, args, size }: TypeNode, isStored: boolean): Shape {
    const inner = (index: number): Shape => this.shapeOf(args[index], isStored);
    switch (key) {
      case 'array':
      case 'bitset':
        return { kind: 'array', element: key === 'array' ? inner(0) : BOOL, length: this.size(size!, 1, MAX_ELEMENTS) };
      case 'list':
        return { kind: 'list', element: inner(0) };
      case 'hash_set':
      case 'dictionary':
        return this.keyed(name, inner(0), args[1] && inner(1), isStored);
      case 'AssetRef':
        return lastName(args[0].name) === 'EntityPrototype' ? PREFAB : ASSET;
      case 'ComponentPrototypeRef':
        return this.prototypeRef(args[0].name);
      default:
        return this.sizedText(key === 'QStringUtf8', args[0]);
    }
  }

  /** Two bytes hold the length. A UTF-16 unit takes up to three bytes of the UTF-8 that `max` counts. */
  private sizedText(isUtf8: boolean, size: TypeNode): Shape {
    const bytes = this.size(size, isUtf8 ? 3 : 4, MAX_BYTES) - 2;
    return text(isUtf8 ? bytes : 3 * Math.floor(bytes / 2));
  }

  private size({ name, args, size, nullable }: TypeNode, min: number, max: number): number {
    const counts = name.text === 'enum_count' && args.length === 1;
    if (size || nullable || (args.length > 0 && !counts)) {
      this.report.error(name, 'A size is a number, a constant or enum_count<Enum>.');
      return min;
    }
    const value = counts ? this.memberCount(args[0].name) : this.scope.integer(name);
    if (value === undefined) return min;
    if (value >= min && value <= max) return Number(value);
    this.report.error(name, `This size is ${value}, but must be from ${min} to ${max}.`);
    return min;
  }

  private memberCount(word: Word): number | undefined {
    const node = this.scope.types.get(lastName(word));
    if (node && 'members' in node) return node.members.length;
    const candidates = (): string[] => [...this.enums.keys()].map(({ name }) => name.text);
    this.report.missing(word, `There is no enum ${word.text}.`, candidates, 'Declare it in a .qtn file.');
    return undefined;
  }

  private keyed(at: Word, written: Shape, element: Shape | undefined, isStored: boolean): Shape {
    const enumeration = written.kind === 'enum' ? this.enums.get(written.node) : undefined;
    // An object of flags cannot be a key, but its mask can.
    const key = enumeration?.isFlags ? integer(enumeration.base) : written;
    if (key.kind === 'enum' || key.kind === 'prototypeRef' || ('keyable' in key && key.keyable)) {
      return element ? { kind: 'map', key, element } : { kind: 'set', element: key };
    }
    const list = element ? 'a list of { Key, Value }' : 'a list';
    const message = `These keys are objects, which JavaScript does not compare by value, so this becomes ${list}.`;
    if (isStored) this.report.warning(at, `${message} Keep its keys distinct yourself, or use a number as the key.`);
    return { kind: 'list', element: element ? { kind: 'struct', members: { Key: key, Value: element } } : key };
  }

  private prototypeRef(word: Word): Shape {
    const name = lastName(word);
    const node = this.scope.types.get(name) ?? this.scope.types.get(name.replace(/_?Prototype$/, ''));
    if (node?.kind === 'component') return { kind: 'prototypeRef', component: node };
    const meant = (): string => this.report.suggest(name, this.scope.types.keys());
    this.report.warning(word, () => `No .qtn file has a component ${name}, so this takes any prototype.${meant()}`);
    return PROTOTYPE;
  }

  private named(word: Word, isStored: boolean): Shape {
    const { types, imports, input } = this.scope;
    const written = lastName(word);
    const node = types.get(written) ?? (written === 'Input' ? input : undefined);
    if (node) return 'members' in node ? { kind: 'enum', node } : { kind: 'block', node: node as BlockNode };
    const name = ALIASES.get(written) ?? written;
    const imported = imports.get(name);
    if (this.supplied.has(name)) {
      this.used.add(name);
      return { kind: 'supplied', name, keyable: imported?.of === 'enum' };
    }
    if (BUILTINS.has(name)) return BUILTINS.get(name)!;
    if (imported) return this.standIn(imported);
    if (name === 'Frame' && !isStored) return WORLD;
    if (/^AssetRef\p{Lu}/u.test(name)) return name === 'AssetRefEntityPrototype' ? PREFAB : ASSET;
    const sized = /^QString(Utf8_?)?(\d+)$/.exec(name);
    if (!sized) return this.foreign(word, name, UNKNOWN, isStored ? 'it holds any JSON' : 'it is typed as unknown');
    const size = { name: { ...word, text: sized[2] }, args: [], size: undefined, nullable: false };
    return this.sizedText(sized[1] !== undefined, size);
  }

  private standIn({ of, name, detail }: ImportNode): Shape {
    if (of === 'enum') {
      return this.foreign(name, lastName(name), integer(baseOf(detail, 'Int32', this.report)), 'it holds a number', of);
    }
    if (!detail) return this.foreign(name, lastName(name), UNKNOWN, 'it holds any JSON');
    const max = this.size({ name: detail, args: [], size: undefined, nullable: false }, 1, MAX_BYTES);
    const shape = { kind: 'leaf', maker: 'bytes', options: [`max: ${max}`], type: 'unknown' } as const;
    return this.foreign(name, lastName(name), shape, `it holds up to ${max} bytes`);
  }

  /** Warns of an imported component even if no field has it: a prefab would. */
  checkImports(): void {
    for (const [name, node] of this.scope.imports) {
      if ([this.scope.types, this.supplied, BUILTINS, this.unknown].some((names) => names.has(name))) continue;
      if (node.of !== 'component') this.standIn(node);
      else {
        const fix = `To supply it, declare component ${name} { … } in a .qtn file.`;
        this.report.warning(node.name, `Only C# knows the component ${name}, so none is generated. ${fix}`);
      }
    }
  }

  private foreign(at: Word, name: string, shape: Shape, holds: string, keyword = 'struct'): Shape {
    if (this.unknown.has(name) || this.report.unread.has(name)) return shape;
    this.unknown.add(name);
    this.report.warning(at, () => {
      const keywords = /^[a-z]/.test(name) ? ALIASES.keys() : [];
      const meant = this.report.suggest(name, [...this.scope.types.keys(), ...keywords, ...BUILTINS.keys()]);
      return (
        `Only C# knows the type ${name}, so ${holds}.${meant} To supply it, declare ${keyword} ${name} { … } in a .qtn ` +
        `file, or add ${name}.field.ts with: export default (options = {}) => t.${keyword}(…, options);`
      );
    });
    return shape;
  }

  private refuse(at: Word, message: string): Shape {
    this.report.error(at, message);
    return UNKNOWN;
  }
}
