/** Shows a value of any field type, and lets each of its parts be edited. */
import type { Shape } from '../../src/inspector/shapes.js';
import type { Path } from '../../src/inspector/values.js';
import { numberIn, TextInput } from './text-input.js';

export type { Path, Shape };

export interface ValueEditorProps<S = Shape> {
  readonly shape: S;
  readonly value: unknown;
  /** Names its inputs, as in `Health.hp`. */
  readonly label: string;
  /** Gets the whole new value, and the part that changed. Without it, nothing can be edited. */
  readonly onChange?: (whole: unknown, path: Path, part: unknown) => void;
  /** The names that a reference can be given. */
  readonly namesFor?: (shape: Shape) => readonly string[] | undefined;
  /** Makes each reference to an entity a link. */
  readonly onFollow?: (id: number) => void;
}

type Of<K extends Shape['kind']> = ValueEditorProps<Shape & { readonly kind: K }>;
type Values = Readonly<Record<string, unknown>>;

const MOST_DIGITS = 7;

function setterOf({ onChange }: ValueEditorProps): ((value: unknown) => void) | undefined {
  return onChange && ((value) => onChange(value, [], value));
}

/** The props of the editor of one part. */
function partOf(props: ValueEditorProps, step: string | number, shape: Shape): ValueEditorProps {
  const { value, label, onChange } = props;
  const put = (part: unknown): unknown =>
    Array.isArray(value) ? value.with(step as number, part) : { ...(value as Values), [step]: part };
  return {
    ...props,
    shape,
    value: (value as Values | undefined)?.[step],
    label: typeof step === 'number' ? `${label}[${step}]` : `${label}.${step}`,
    onChange: onChange && ((whole, path, part) => onChange(put(whole), [step, ...path], part)),
  };
}

function Typed(props: ValueEditorProps & { text: string; parse: (text: string) => unknown }) {
  const { shape, label, text, parse } = props;
  const set = setterOf(props);
  return <TextInput class={shape.kind} label={label} text={text} onCommit={set && ((typed) => set(parse(typed)))} />;
}

function Choice(props: ValueEditorProps & { choices: readonly unknown[] }) {
  const { value, label } = props;
  const choices = props.choices.includes(value) ? props.choices : [...props.choices, value];
  const set = setterOf(props);
  return (
    <select aria-label={label} disabled={!set} onChange={(event) => set!(choices[event.currentTarget.selectedIndex])}>
      {choices.map((choice) => (
        <option key={String(choice)} selected={choice === value}>
          {String(choice ?? 'none')}
        </option>
      ))}
    </select>
  );
}

function Reference(props: Of<'ref' | 'asset'>) {
  const { shape, value, namesFor, onFollow } = props;
  const names = namesFor?.(shape);
  if (names) return <Choice {...props} choices={[null, ...names]} />;
  if (shape.kind === 'asset' || typeof value === 'string')
    return <Typed {...props} text={String(value ?? '')} parse={(text) => text || null} />;
  const entity = value as { id: number; name: string } | null;
  const parse = (text: string): unknown => (/^(none|)$/.test(text) ? null : { id: numberIn(text.replace('#', '')) });
  return (
    <span class="row">
      <Typed {...props} text={entity ? `#${entity.id}` : 'none'} parse={parse} />
      {entity && (
        <button class="link" disabled={!onFollow} onClick={() => onFollow!(entity.id)}>
          {entity.name}
        </button>
      )}
    </span>
  );
}

function Swatch(props: ValueEditorProps) {
  const color = props.value as Record<string, number>;
  const set = setterOf(props);
  const hexOf = (part: string): string =>
    Math.round(255 * Math.min(1, Math.max(0, color[part])))
      .toString(16)
      .padStart(2, '0');
  const pick = (hex: string): void => {
    const [r, g, b] = [1, 3, 5].map((at) => Number((parseInt(hex.slice(at, at + 2), 16) / 255).toFixed(3)));
    set!({ ...color, r, g, b });
  };
  return (
    <input
      type="color"
      aria-label={props.label}
      disabled={!set}
      value={`#${['r', 'g', 'b'].map(hexOf).join('')}`}
      onChange={(event) => pick(event.currentTarget.value)}
    />
  );
}

function Members(props: Of<'struct' | 'vector' | 'color' | 'flags'>) {
  const { kind, members } = props.shape;
  const Member = kind === 'struct' ? 'div' : 'label';
  return (
    <div class={`members ${kind}`}>
      {kind === 'color' && <Swatch {...props} />}
      {members.map(({ name, shape }) => (
        <Member key={name}>
          <span>{name}</span>
          <ValueEditor {...partOf(props, name, shape)} />
        </Member>
      ))}
    </div>
  );
}

function Union(props: Of<'union'>) {
  const { members } = props.shape;
  const shapeOf = (tag: unknown): Shape | undefined => members.find(({ name }) => name === tag)?.shape;
  const tag = (props.value as Values).type;
  const [set, shape] = [setterOf(props), shapeOf(tag)];
  return (
    <div class="parts">
      <Choice
        {...props}
        label={`${props.label}.type`}
        value={tag}
        choices={members.map(({ name }) => name)}
        onChange={set && ((type) => set({ type, value: shapeOf(type)!.initial }))}
      />
      {shape && <ValueEditor {...partOf(props, 'value', shape)} />}
    </div>
  );
}

/** A key that is not in use, or a map or set would swallow the new element. */
function freshKey(shape: Shape, used: readonly unknown[]): unknown {
  const counting = Array.from({ length: used.length + 1 }, (_, i) => i);
  const others: Partial<Record<Shape['kind'], readonly unknown[]>> = {
    bool: [false, true],
    string: counting.map((i) => `new ${i + 1}`),
    number: counting.map((i) => (shape.initial as number) + i),
    enum: shape.kind === 'enum' ? shape.members : [],
  };
  return [shape.initial, ...(others[shape.kind] ?? [])].find((key) => !used.includes(key)) ?? shape.initial;
}

function Elements(props: Of<'list' | 'map'>) {
  const { shape, label } = props;
  const items = props.value as readonly unknown[];
  const set = shape.kind === 'list' && shape.fixed ? undefined : setterOf(props);
  const fresh = (): unknown => {
    if (shape.kind === 'list') return shape.isSet ? freshKey(shape.element, items) : shape.element.initial;
    const keys = items.map((pair) => (pair as unknown[])[0]);
    return [freshKey(shape.key, keys), shape.value.initial];
  };
  return (
    <div class="parts">
      {items.map((_, i) => (
        <div key={i} class="element">
          {shape.kind === 'list' ? (
            <ValueEditor {...partOf(props, i, shape.element)} />
          ) : (
            [shape.key, shape.value].map((part, side) => (
              <ValueEditor key={side} {...partOf(partOf(props, i, shape), side, part)} />
            ))
          )}
          {set && (
            <button class="quiet" aria-label={`Remove ${label}[${i}]`} onClick={() => set(items.toSpliced(i, 1))}>
              ×
            </button>
          )}
        </div>
      ))}
      {set && items.length < shape.max ? (
        <button class="quiet" aria-label={`Add to ${label}`} onClick={() => set([...items, fresh()])}>
          + add
        </button>
      ) : (
        items.length === 0 && <span class="muted">empty</span>
      )}
    </div>
  );
}

function Tick(props: ValueEditorProps & { on?: unknown; off?: unknown }) {
  const { label, value, on = true, off = false } = props;
  const set = setterOf(props);
  return (
    <input
      type="checkbox"
      aria-label={label}
      disabled={!set}
      checked={value !== off}
      onChange={(event) => set!(event.currentTarget.checked ? on : off)}
    />
  );
}

export function ValueEditor(given: ValueEditorProps) {
  const { shape, value = shape.initial, label } = given;
  const props = { ...given, value } as ValueEditorProps<never>;
  switch (shape.kind) {
    case 'bool':
      return <Tick {...props} />;
    case 'number': {
      const isShort = typeof value !== 'number' || Number.isInteger(value);
      return <Typed {...props} text={String(isShort ? value : +value.toPrecision(MOST_DIGITS))} parse={numberIn} />;
    }
    case 'string':
    case 'bytes':
      return <Typed {...props} text={String(value)} parse={String} />;
    case 'json':
      return <Typed {...props} text={JSON.stringify(value)} parse={JSON.parse} />;
    case 'opaque':
      return <span class="mono muted opaque">{typeof value === 'string' ? value : JSON.stringify(value)}</span>;
    case 'enum':
      return <Choice {...props} choices={shape.members} />;
    case 'ref':
    case 'asset':
      return <Reference {...props} />;
    case 'union':
      return <Union {...props} />;
    case 'list':
    case 'map':
      return <Elements {...props} />;
    case 'optional':
      return (
        <div class="element">
          <Tick {...props} label={`${label} is set`} on={shape.inner.initial} off={null} />
          {value === null ? <span class="muted">none</span> : <ValueEditor {...props} shape={shape.inner} />}
        </div>
      );
    default:
      return <Members {...props} />;
  }
}
