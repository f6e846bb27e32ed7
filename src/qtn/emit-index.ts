/** Writes index.ts: components with their extensions, messages, signals, and the lists that a protocol takes. */
import type { Block } from './blocks.js';
import type { Shape } from './builtins.js';
import { componentsOf } from './emit-types.js';
import type { Exports } from './exports.js';
import { listed, type Module, quoted } from './module.js';
import { Names } from './names.js';
import { INDEX, Printer, stateOf, TYPES } from './printer.js';
import type { Project, Signal } from './project.js';
import type { Declaration } from './syntax.js';

/** Listeners are kept by world, since one process runs many rooms. */
function signalHelper(signal: string, Signal: string, World: string, Stop: string): string {
  return `/** A call inside one world's simulation. It holds no state and is never sent. */
export interface ${Signal}<Args extends unknown[]> {
  on(world: ${World}, listener: (...args: Args) => void): ${Stop};
  /** Calls the world's listeners at once, in the order in which they were added. */
  emit(world: ${World}, ...args: Args): void;
}

function ${signal}<Args extends unknown[]>(): ${Signal}<Args> {
  const byWorld = new WeakMap<${World}, { listener?: (...args: Args) => void }[]>();
  return {
    on(world, listener) {
      const entry: { listener?: typeof listener } = { listener };
      byWorld.set(world, [...(byWorld.get(world) ?? []), entry]);
      return () => {
        delete entry.listener;
        const others = byWorld.get(world)!.filter((other) => other !== entry);
        byWorld.set(world, others);
      };
    },
    emit(world, ...args) {
      for (const { listener } of byWorld.get(world) ?? []) listener?.(...args);
    },
  };
}`;
}

/** Whether a listener can change the value in place. */
function isObject(shape: Shape): boolean {
  if (shape.kind === 'leaf') return /^(Vec[23]|Quat|World)$/.test(shape.type);
  if (shape.kind === 'block') return shape.node.kind !== 'union';
  if (shape.kind === 'optional') return shape.element.kind === 'leaf' && shape.element.type === 'unknown';
  return shape.kind !== 'enum' && shape.kind !== 'prototypeRef';
}

export class IndexWriter {
  private readonly printer: Printer;

  constructor(
    private readonly project: Project,
    private readonly exports: Exports,
    private readonly module: Module,
  ) {
    this.printer = new Printer(project, exports, module, INDEX);
  }

  /** @param referred The components that types.ts waits for. */
  write(referred: ReadonlySet<Declaration>): void {
    const { project, module } = this;
    module.add(undefined, `export * from ${quoted(TYPES)};`);
    const components = componentsOf(project);
    for (const block of components) module.add(block.node.name, ...this.component(block, referred.has(block.node)));
    const has = (modifier: string) => (block: Block) => block.node.modifiers.includes(modifier);
    const events = [...project.blocks.values()].filter(
      (block) => block.node.kind === 'event' && !has('abstract')(block),
    );
    for (const block of events) module.add(block.node.name, this.event(block));
    for (const signal of project.signals) module.add(signal.node.name, this.signal(signal));
    const isSingleton = (block: Block): boolean => block.node.kind === 'global' || has('singleton')(block);
    const messages = events.filter((block) => !has('server')(block));
    this.list('components', 'Every component, the singletons included.', components);
    this.list('singletons', 'For protocol({ singletons }).', components.filter(isSingleton));
    this.list('messages', 'For protocol({ messages }).', messages);
  }

  private list(name: string, note: string, blocks: readonly Block[]): void {
    const names = blocks.map(({ node }) => this.exports.of(node));
    this.module.add(undefined, `/** ${note} */`, listed(`export const ${name} = `, '[]', names, ' as const;'));
  }

  private component(block: Block, isReferred: boolean): string[] {
    const { exports, module, printer } = this;
    const [name, prototype] = [exports.of(block.node), exports.of(block.node, 'Prototype')];
    const state = new Set(stateOf(block));
    const specifier = this.project.extensions.get(block.node)?.specifier;
    const extension = specifier && module.need(specifier, 'default', false, exports.of(block.node, 'Extension'));
    const extras = block.fields.filter((field) => !state.has(field)).map((field) => printer.member(field));
    const options = [
      // Without this, clients would not learn that a tag was switched on.
      ...(state.size === 0 ? ['replicated: true'] : []),
      ...(extension ? [`...${extras.length > 0 ? this.withoutExtras(extension) : extension}`] : []),
      ...(extras.length > 0
        ? [listed('prototype: ', '{}', extension ? [...extras, `...${extension}.prototype!`] : extras, '', 0)]
        : []),
    ];
    const head = `export const ${name} = ${module.engine('component')}(${quoted(name)}, ${printer.named(exports.fieldsOf(block.node))}`;
    const plain = options.length === 0 ? `${head});` : options.length === 1 && extension && `${head}, ${extension});`;
    return [
      plain || listed(`${head}, `, '{}', options, ');'),
      ...(isReferred ? [`${printer.named(exports.helper('defined'))}.${name} = ${name};`] : []),
      `export const ${prototype} = ${name}.with({});`,
      `export type ${prototype} = ${module.engineType('ComponentPrototype')}<typeof ${name}, boolean>;`,
    ];
  }

  /** The extension's hooks are typed for its own prototype data, and would hide that of the .qtn file. */
  private withoutExtras(extension: string): string {
    return `(${extension} as ${this.exports.builtIn('Omit')}<typeof ${extension}, 'prototype' | 'materialize' | 'convert'>)`;
  }

  private event({ node, fields }: Block): string {
    const name = this.exports.of(node);
    if (node.modifiers.includes('server')) {
      const members = fields.map(({ key, shape }) => `${key}: ${this.printer.type(shape)}`);
      const type = members.length > 0 ? `event: { ${members.join('; ')} }` : '';
      return `/** A server event is for no client, so it is a signal. */\nexport const ${name} = ${this.newSignal(type)};`;
    }
    const head = `export const ${name} = ${this.module.engine('message')}(${quoted(node.name.text)}, `;
    const members = fields.map((field) => this.printer.member(field));
    const line = listed(head, '{}', members, ", { to: 'client' });");
    if (!line.includes('\n')) return line;
    const args = [quoted(node.name.text), listed('', '{}', members, '', 0), "{ to: 'client' }"];
    return listed(`export const ${name} = message`, '()', args, ';', 0);
  }

  private signal({ node, shapes }: Signal): string {
    const labels = new Names();
    const parameters = node.parameters.map(({ name, byReference }, index) => {
      const type = this.printer.type(shapes[index]);
      return `${labels.take(name.text)}: ${byReference && !isObject(shapes[index]) ? `{ value: ${type} }` : type}`;
    });
    return `export const ${this.exports.of(node)} = ${this.newSignal(parameters.join(', '))};`;
  }

  private newSignal(parameters: string): string {
    const { exports, module } = this;
    const [signal, Signal] = [exports.helper('signal'), exports.helper('Signal')];
    module.helpers.set(signal, signalHelper(signal, Signal, module.engineType('World'), module.engineType('Stop')));
    return `${signal}<[${parameters}]>()`;
  }
}
