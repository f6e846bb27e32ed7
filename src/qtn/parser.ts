/** The grammar of .qtn. docs/qtn.md lists what each form becomes. */
import type { IToken } from 'chevrotain';
import type { Source } from '../text/source.js';
import { didYouMean } from '../text/suggest.js';
import { describe, EVENT_MODIFIERS, Refusal } from './recovery.js';
import type { Report } from './report.js';
import type { Attribute, BlockNode, Declaration, EnumNode, FieldNode, ImportNode } from './syntax.js';
import type { SignalNode } from './syntax.js';
import { Directive, KEY, MARK, Name, Numeral } from './tokens.js';
import { TypeRules } from './type-rules.js';

/** `public` is a habit from C#, found in real files. */
const FIELD_MODIFIERS = [KEY.local, KEY.remote, KEY.nothashed, KEY.public];
const BLOCKS = [KEY.component, KEY.struct, KEY.union, KEY.event];
const OTHERS = [KEY.enum, KEY.flags, KEY.signal, KEY.input, KEY.global, KEY.asset, KEY.import, KEY.using];
const OPENERS = [...BLOCKS, ...OTHERS, KEY.singleton, ...EVENT_MODIFIERS];
const HINTS: Readonly<Record<string, string>> = {
  '=': ' A field has no default: set its value in a prefab.',
  ',': ' Declare each field by itself.',
  '[': ' An array is written array<Type>[size] name.',
};

class Parser extends TypeRules {
  private found: Declaration[] = [];

  constructor() {
    super();
    this.performSelfAnalysis();
  }

  parse(source: Source, tokens: IToken[], report: Report): Declaration[] {
    this.start(source, tokens, report);
    this.found = [];
    this.file();
    return this.found;
  }

  private add(declaration: Declaration): void {
    this.found.push(declaration);
  }

  private readonly file = this.RULE('file', () => {
    const item = (): void =>
      this.OR([
        { ALT: () => void this.CONSUME(MARK[';']) },
        { ALT: () => this.SUBRULE(this.directive) },
        { ALT: () => this.SUBRULE(this.declaration, { ARGS: [this.SUBRULE(this.attributes)] }) },
      ]);
    const checked = (): void => {
      if (!this.RECORDING_PHASE && !this.sees(1, MARK[';'], MARK['['], Directive)) this.expectOpener();
      item();
    };
    this.each(
      checked,
      () => false,
      () => this.seesDeclaration || this.sees(0, MARK['}']),
    );
  });

  private expectOpener(openers = OPENERS, what = 'a declaration, such as "component" or "struct"'): void {
    if (this.sees(1, ...openers)) return;
    const [token, names] = [this.LA(1), openers.map(({ name }) => name)];
    throw new Refusal(token, `Expected ${what}, but found ${describe(token)}.${didYouMean(token.image, names)}`);
  }

  /** A directive ends with its line, so it is read without lookahead. */
  private readonly directive = this.RULE('directive', () => {
    const token = this.CONSUME(Directive);
    this.ACTION(() => {
      const rest: IToken[] = [];
      for (; this.isOnSameLine; this.skip()) if (!this.sees(1, MARK[';'])) rest.push(this.LA(1));
      const [name, value, extra] = rest;
      const kind = token.image.slice(1).trim().toLowerCase();
      if (kind !== 'define' && kind !== 'pragma') {
        const fix = didYouMean(token.image, ['#define', '#pragma']) || ' Use #define or #pragma.';
        return this.complain(`${describe(token)} is not a directive.${fix}`, token);
      }
      const isNamed = name && [Name, ...Object.values(KEY)].includes(name.tokenType);
      const wrong = !isNamed ? name : value?.tokenType === Numeral ? extra : value;
      if (kind === 'define' && (wrong || !value)) {
        return this.complain('A constant is a name and one number, as in #define MAX_SPEED 12.5.', wrong);
      }
      if (isNamed) this.add({ kind, name: this.checked(name), value: value && this.checked(value) });
    });
  });

  private readonly declaration = this.RULE('declaration', (attributes: Attribute[] = []) => {
    this.ACTION(() => this.expectOpener());
    this.OR([
      { ALT: () => this.SUBRULE(this.block, { ARGS: [attributes] }) },
      { ALT: () => this.SUBRULE(this.merged, { ARGS: [attributes] }) },
      { ALT: () => this.SUBRULE(this.enumeration, { ARGS: [attributes] }) },
      { ALT: () => this.SUBRULE(this.signature) },
      { ALT: () => this.SUBRULE(this.imported) },
      { ALT: () => this.SUBRULE(this.mention) },
    ]);
  });

  private readonly block = this.RULE('block', (attributes: Attribute[] = []) => {
    const modifiers: string[] = [];
    this.MANY(() => {
      const options = [KEY.singleton, ...EVENT_MODIFIERS].map((key) => ({ ALT: () => this.CONSUME(key) }));
      const token = this.OR(options);
      this.ACTION(() => {
        modifiers.push(token.tokenType.name);
        if (token.tokenType === KEY.singleton) this.expectOpener([KEY.component], '"component"');
        else this.expectOpener([KEY.event, ...EVENT_MODIFIERS], '"event"');
      });
    });
    const keyword = this.OR2(BLOCKS.map((key) => ({ ALT: () => this.CONSUME(key) })));
    const kind = this.ACTION(() => keyword.tokenType.name) as BlockNode['kind'];
    const name = this.checked(this.CONSUME(Name));
    const base = this.SUBRULE(this.base);
    const fields = this.OR3({
      DEF: [{ ALT: () => this.SUBRULE(this.body) }, { ALT: () => (this.CONSUME(MARK[';']), []) }],
      ERR_MSG: '"{"',
    });
    this.add({ kind, name, base, attributes, modifiers, fields });
  });

  private readonly merged = this.RULE('merged', (attributes: Attribute[] = []) => {
    const keyword = this.OR([{ ALT: () => this.CONSUME(KEY.input) }, { ALT: () => this.CONSUME(KEY.global) }]);
    const kind = this.ACTION(() => keyword.tokenType.name) as BlockNode['kind'];
    this.add({
      kind,
      name: this.ACTION(() => this.word(keyword)),
      attributes,
      modifiers: [],
      fields: this.SUBRULE(this.body),
    });
  });

  private readonly base = this.RULE('base', () =>
    this.OPTION(() => (this.CONSUME(MARK[':']), this.SUBRULE(this.dotted))),
  );

  private readonly body = this.RULE('body', () => {
    const fields: FieldNode[] = [];
    this.braced(this.CONSUME(MARK['{']), MARK[';'], () => {
      if (!this.RECORDING_PHASE && this.sees(1, MARK[';'])) return void this.SKIP_TOKEN();
      const attributes = this.SUBRULE(this.attributes);
      if (!this.RECORDING_PHASE && this.seesDeclaration) return;
      const modifiers: string[] = [];
      this.MANY({
        GATE: () => this.sees(1, ...FIELD_MODIFIERS) && this.sees(2, Name) && !this.sees(3, MARK[';'], MARK['}']),
        DEF: () => modifiers.push(this.CONSUME(Name).image.toLowerCase()),
      });
      const type = this.SUBRULE(this.type);
      fields.push({ name: this.checked(this.CONSUME2(Name)), type, attributes, modifiers });
      this.ACTION(() => this.endItem(MARK[';'], this.sees(1, Name) ? '' : HINTS[this.LA(1).image]));
    });
    return fields;
  });

  private readonly enumeration = this.RULE('enumeration', (attributes: Attribute[] = []) => {
    const keyword = this.OR([{ ALT: () => this.CONSUME(KEY.enum) }, { ALT: () => this.CONSUME(KEY.flags) }]);
    const name = this.checked(this.CONSUME(Name));
    const base = this.SUBRULE(this.base);
    const members: EnumNode['members'][number][] = [];
    this.braced(this.CONSUME(MARK['{']), MARK[','], () => {
      this.SUBRULE(this.attributes);
      if (!this.RECORDING_PHASE && this.seesDeclaration) return;
      const member = this.checked(this.CONSUME2(Name));
      members.push({ name: member, value: this.OPTION(() => (this.CONSUME(MARK['=']), this.SUBRULE(this.atom))) });
      this.endItem(MARK[',']);
    });
    this.add({ kind: this.ACTION(() => keyword.tokenType.name) as EnumNode['kind'], name, base, attributes, members });
  });

  private readonly signature = this.RULE('signature', () => {
    this.CONSUME(KEY.signal);
    const name = this.checked(this.CONSUME(Name));
    const parameters: SignalNode['parameters'][number][] = [];
    this.OPTION(() => {
      this.CONSUME(MARK['(']);
      this.MANY(() => {
        const ref = this.OPTION2({ GATE: () => this.LA(1).image === 'ref', DEF: () => this.CONSUME(KEY.ref) });
        const type = this.SUBRULE(this.type);
        const pointer = this.OPTION3(() => this.CONSUME(MARK['*']));
        parameters.push({ name: this.checked(this.CONSUME2(Name)), type, byReference: Boolean(ref ?? pointer) });
        this.OPTION4(() => this.CONSUME(MARK[',']));
        this.ACTION(() => this.sees(0, MARK[',']) || this.sees(1, MARK[')']) || this.expectOpener([], '"," or ")"'));
      });
      this.CONSUME(MARK[')']);
    });
    this.add({ kind: 'signal', name, parameters });
  });

  private readonly imported = this.RULE('imported', () => {
    this.CONSUME(KEY.import);
    const keywords: string[] = [];
    this.MANY({
      GATE: () => this.sees(1, KEY.singleton, KEY.asset, KEY.component, KEY.struct, KEY.enum) && this.sees(2, Name),
      DEF: () => keywords.push(this.CONSUME(Name).image.toLowerCase()),
    });
    const name = this.SUBRULE(this.dotted);
    const detail = this.OPTION(() => {
      this.CONSUME(MARK['(']);
      const atom = this.SUBRULE(this.atom);
      this.CONSUME(MARK[')']);
      return atom;
    });
    const of = keywords.at(-1) === 'singleton' ? 'component' : keywords.at(-1);
    if (of && of !== 'asset') this.add({ kind: 'import', of: of as ImportNode['of'], name, detail });
  });

  /** Namespaces and asset classes matter only to C#. */
  private readonly mention = this.RULE('mention', () => {
    this.OR([{ ALT: () => this.CONSUME(KEY.using) }, { ALT: () => this.CONSUME(KEY.asset) }]);
    this.OPTION({ GATE: () => this.sees(2, Name), DEF: () => this.CONSUME(KEY.import) });
    this.SUBRULE(this.dotted);
  });
}

let parser: Parser | undefined;

/** Returns the declarations that could be read, and reports the rest. */
export function parse(source: Source, tokens: IToken[], report: Report): Declaration[] {
  return (parser ??= new Parser()).parse(source, tokens, report);
}
