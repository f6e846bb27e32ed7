/** What the parser makes of a file. No name has been looked up yet. */
import type { Source } from '../text/source.js';

export interface Place {
  readonly source: Source;
  readonly offset: number;
  readonly length: number;
}

/** A name, a number or a string, as written. */
export interface Word extends Place {
  readonly text: string;
}

/** `name<args>[size]?`. Numbers and sizes take this form too, and are told apart later. */
export interface TypeNode {
  readonly name: Word;
  readonly args: readonly TypeNode[];
  readonly size: TypeNode | undefined;
  readonly nullable: boolean;
}

export interface Attribute {
  readonly name: Word;
  readonly args: readonly Word[];
}

export interface FieldNode {
  readonly name: Word;
  readonly type: TypeNode;
  readonly attributes: readonly Attribute[];
  readonly modifiers: readonly string[];
}

/** A declaration with fields. The name of an `input` or `global` block is that keyword. */
export interface BlockNode {
  readonly kind: 'component' | 'struct' | 'union' | 'event' | 'input' | 'global';
  readonly name: Word;
  readonly base?: Word;
  readonly attributes: readonly Attribute[];
  readonly modifiers: readonly string[];
  readonly fields: readonly FieldNode[];
}

export interface EnumNode {
  readonly kind: 'enum' | 'flags';
  readonly name: Word;
  readonly base?: Word;
  readonly attributes: readonly Attribute[];
  readonly members: readonly { readonly name: Word; readonly value?: Word }[];
}

export interface SignalNode {
  readonly kind: 'signal';
  readonly name: Word;
  readonly parameters: readonly { readonly name: Word; readonly type: TypeNode; readonly byReference: boolean }[];
}

/** A type that C# declares. Its detail is a size in bytes, or an enum's base. */
export interface ImportNode {
  readonly kind: 'import';
  readonly of: 'struct' | 'component' | 'enum';
  readonly name: Word;
  readonly detail?: Word;
}

export interface DirectiveNode {
  readonly kind: 'define' | 'pragma';
  readonly name: Word;
  readonly value?: Word;
}

export type Declaration = BlockNode | EnumNode | SignalNode | ImportNode | DirectiveNode;

/** C# lets a name be written with its namespace. A project is one scope, so only the end counts. */
export function lastName({ text }: Word): string {
  return text.slice(text.lastIndexOf('.') + 1);
}

export function attributeOf(node: { readonly attributes: readonly Attribute[] }, name: string): Attribute | undefined {
  return node.attributes.find((attribute) => [name, `${name}Attribute`].includes(lastName(attribute.name)));
}
