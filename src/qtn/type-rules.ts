/** The grammar's smaller parts: types, attributes and names. */
import { MAX_DEPTH } from '../limits.js';
import { RecoveringParser, Refusal } from './recovery.js';
import type { Attribute, TypeNode, Word } from './syntax.js';
import { MARK, Name, Numeral, Text } from './tokens.js';

export class TypeRules extends RecoveringParser {
  protected readonly type = this.RULE('type', (depth: number = 1): TypeNode => {
    if (depth > MAX_DEPTH) throw new Refusal(this.LA(1), `Types nest at most ${MAX_DEPTH} deep. Flatten this one.`);
    const ARGS: [number] = [depth + 1];
    const name = this.SUBRULE(this.atom);
    const args: TypeNode[] = [];
    this.OPTION(() => {
      this.CONSUME(MARK['<']);
      this.AT_LEAST_ONE_SEP({
        SEP: MARK[','],
        DEF: () => args.push(this.SUBRULE(this.type, { ARGS })),
        ERR_MSG: 'a type',
      });
      this.CONSUME(MARK['>']);
    });
    const size = this.OPTION2(() => {
      this.CONSUME(MARK['[']);
      const inner = this.SUBRULE2(this.type, { ARGS });
      this.CONSUME(MARK[']']);
      return inner;
    });
    return { name, args, size, nullable: this.OPTION3(() => this.CONSUME(MARK['?'])) !== undefined };
  });

  protected readonly attributes = this.RULE('attributes', () => {
    const attributes: Attribute[] = [];
    this.MANY(() => {
      this.CONSUME(MARK['[']);
      const DEF = (): number => attributes.push(this.SUBRULE(this.attribute));
      this.AT_LEAST_ONE_SEP({ SEP: MARK[','], DEF, ERR_MSG: 'an attribute' });
      this.CONSUME(MARK[']']);
    });
    return attributes;
  });

  private readonly attribute = this.RULE('attribute', (): Attribute => {
    const name = this.SUBRULE(this.dotted);
    const args: Word[] = [];
    this.OPTION(() => {
      this.CONSUME(MARK['(']);
      const options = [{ ALT: () => this.word(this.CONSUME(Text)) }, { ALT: () => this.SUBRULE(this.atom) }];
      this.MANY_SEP({ SEP: MARK[','], DEF: () => args.push(this.OR({ DEF: options, ERR_MSG: 'a value' })) });
      this.CONSUME(MARK[')']);
    });
    return { name, args };
  });

  protected readonly atom = this.RULE('atom', (): Word => {
    const options = [{ ALT: () => this.SUBRULE(this.dotted) }, { ALT: () => this.checked(this.CONSUME(Numeral)) }];
    return this.OR({ DEF: options, ERR_MSG: 'a name or a number' });
  });

  protected readonly dotted = this.RULE('dotted', (): Word => {
    const parts = [this.CONSUME(Name)];
    this.MANY(() => (this.CONSUME(MARK['.']), parts.push(this.CONSUME2(Name))));
    return this.word(parts[0], parts.at(-1), parts.map((part) => this.checked(part).text).join('.'));
  });
}
