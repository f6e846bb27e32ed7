/** Resolves the declarations that have fields, orders them, and refuses those that the engine could not build. */
import { MAX_DEPTH } from '../limits.js';
import { partsOf, type Shape, UNKNOWN } from './builtins.js';
import { leadersOf, postOrder } from './graph.js';
import { MAX_PROJECT_VALUES, MAX_VALUES } from './limits.js';
import { memberNames } from './names.js';
import type { Report } from './report.js';
import type { Resolver } from './resolver.js';
import type { Scope } from './scope.js';
import { type BlockNode, type FieldNode, lastName } from './syntax.js';

export interface Field {
  readonly node: FieldNode;
  /** Its property in the output. */
  readonly key: string;
  readonly shape: Shape;
}

export interface Block {
  readonly node: BlockNode;
  /** Those of its base come first. */
  readonly fields: readonly Field[];
}

interface Size {
  readonly values: number;
  readonly depth: number;
}

const SHOWN_STEPS = 8;

export function blocksIn(shape: Shape): BlockNode[] {
  return shape.kind === 'block' ? [shape.node] : partsOf(shape).flatMap(blocksIn);
}

export class Blocks {
  /** Each comes after those that it contains or inherits from. */
  readonly ordered = new Map<BlockNode, Block>();
  private readonly bases = new Map<BlockNode, BlockNode | undefined>();
  private readonly shapes = new Map<FieldNode, Shape>();
  /** A block that is refused has none, and nor has one that contains it, which is not reported as well. */
  private readonly sizes = new Map<BlockNode, Size>();
  private total = 0;

  constructor(
    private readonly scope: Scope,
    resolver: Resolver,
    private readonly report: Report,
  ) {
    const nodes = [...scope.types.values(), scope.input, scope.global, ...scope.events.values()].filter(
      (node) => node !== undefined && 'fields' in node,
    );
    for (const node of nodes) {
      this.bases.set(node, this.baseOf(node));
      for (const field of node.fields) this.shapes.set(field, resolver.shapeOf(field.type));
    }
    const next = (node: BlockNode): BlockNode[] => this.needsOf(node);
    const leaders = leadersOf(nodes, next);
    for (const node of nodes) this.cutRecursion(node, (other) => leaders.get(other) === leaders.get(node));
    for (const node of postOrder(nodes, next, (path) => this.refuseCycle(path))) this.finish(node);
  }

  private needsOf(node: BlockNode): BlockNode[] {
    const base = this.bases.get(node);
    return [
      ...new Set([...(base ? [base] : []), ...node.fields.flatMap((field) => blocksIn(this.shapes.get(field)!))]),
    ];
  }

  private baseOf({ kind, base }: BlockNode): BlockNode | undefined {
    if (!base) return undefined;
    if (kind !== 'struct' && kind !== 'event') {
      return void this.report.error(base, `A ${kind} has no base. Give it a field of the type ${base.text} instead.`);
    }
    const all = kind === 'event' ? this.scope.events : this.scope.types;
    const found = all.get(lastName(base));
    if (found?.kind === kind) return found;
    const candidates = (): string[] => [...all].filter(([, node]) => node.kind === kind).map(([name]) => name);
    const fix = 'Declare it in a .qtn file.';
    return void this.report.missing(base, `There is no ${kind} ${base.text} to inherit from.`, candidates, fix);
  }

  /** Quantum lets a struct hold a list of itself, which no field type here can. */
  private cutRecursion({ name, fields }: BlockNode, leadsBack: (node: BlockNode) => boolean): void {
    for (const field of fields) {
      const cut = (shape: Shape): Shape => {
        if (!('element' in shape) || !blocksIn(shape).some(leadsBack)) return shape;
        if (shape.kind === 'array' || shape.kind === 'optional') return { ...shape, element: cut(shape.element) };
        const cause = `${name.text}.${field.name.text} leads back to ${name.text}, and a field type cannot contain itself`;
        this.report.warning(field.name, `${cause}, so its elements hold any JSON. Use indexes or entities instead.`);
        return { ...shape, element: UNKNOWN };
      };
      this.shapes.set(field, cut(this.shapes.get(field)!));
    }
  }

  private refuseCycle(pathOf: () => BlockNode[]): void {
    if (this.report.isFull) return;
    const path = pathOf();
    const [first, last] = [path[0], path.at(-1)!];
    const field = last.fields.find((node) => blocksIn(this.shapes.get(node)!).includes(first));
    const names = path.slice(0, SHOWN_STEPS).map(({ name }) => name.text);
    const steps = [...names, ...(path.length > SHOWN_STEPS ? ['…'] : []), first.name.text].join(' → ');
    const [verb, fix] = field
      ? ['contains', 'Remove a field, or hold an EntityRef']
      : ['inherits from', 'Remove a base'];
    this.report.error(field?.type.name ?? last.base!, `${first.name.text} ${verb} itself: ${steps}. ${fix}.`);
  }

  private finish(node: BlockNode): void {
    const base = this.bases.get(node);
    const inherits = base && this.sizes.has(base) && this.total <= MAX_PROJECT_VALUES;
    const nodes = [...(inherits ? this.ordered.get(base)!.fields.map((field) => field.node) : []), ...node.fields];
    const keys = memberNames(nodes, node.name.text, this.report);
    const fields = nodes.map((field, i) => ({ node: field, key: keys[i], shape: this.shapes.get(field)! }));
    this.ordered.set(node, { node, fields });
    if (!this.needsOf(node).every((other) => this.sizes.has(other))) return;
    const parts = fields.map(({ shape }) => this.sizeOf(shape));
    this.checkSize(node, around(parts, node.kind === 'union' ? 2 : 1));
  }

  private checkSize(node: BlockNode, size: Size): void {
    const { name } = node;
    const [spelled, fix] = ['values with its structs and arrays spelled out', 'Shorten its arrays, or use lists'];
    if (size.depth > MAX_DEPTH) {
      return this.report.error(name, `${name.text} nests types more than ${MAX_DEPTH} deep. Flatten it.`);
    }
    if (size.values > MAX_VALUES) {
      return this.report.error(name, `${name.text} holds more than ${MAX_VALUES} ${spelled}. ${fix}.`);
    }
    this.sizes.set(node, size);
    if (this.total > MAX_PROJECT_VALUES) return;
    this.total += size.values;
    if (this.total <= MAX_PROJECT_VALUES) return;
    this.report.error(name, `With ${name.text}, the project holds more than ${MAX_PROJECT_VALUES} ${spelled}. ${fix}.`);
  }

  private sizeOf(shape: Shape): Size {
    if (shape.kind === 'block') return this.sizes.get(shape.node)!;
    if (shape.kind === 'enum') return { values: 1 + shape.node.members.length, depth: 1 };
    const { values, depth } = around(partsOf(shape).map((part) => this.sizeOf(part)));
    if (shape.kind !== 'array') return { values, depth };
    // An enum's members are built once, however long the array.
    const each = shape.element.kind === 'enum' ? 1 : values - 1;
    return { values: values + each * (shape.length - 1), depth };
  }
}

function around(parts: readonly Size[], levels = 1): Size {
  return {
    values: parts.reduce((sum, { values }) => sum + values, 1),
    depth: parts.reduce((most, { depth }) => Math.max(most, depth), 0) + levels,
  };
}
