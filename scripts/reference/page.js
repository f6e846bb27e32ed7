/** Lays the public API out as docs/reference.md, and lists what keeps an export from a proper entry. */
import { readFileSync } from 'node:fs';
import { apiOf } from './api.js';
import { TOPICS } from './topics.js';

const WIDTH = 120;
const TABLE = 'scripts/reference/topics.js';
const HEAD = `# Reference

<!-- Written by \`npm run reference\` from the doc comments in src/. Change those, not this file. -->

Every export, by entry point. Signatures leave out type parameters, and the types that are inferred from your
definitions; your editor shows them, with these same comments. \`(a, b) => …\` is a callback. A member whose name starts
with \`~\` exists only for the compiler, and nothing that this page lacks is public.`;

const code = (text) => `\`${text}\``;
const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const titleOf = ({ kind, name }) => `${kind} ${name}`;
const linkTo = (one) => `[${code(one.name)}](#${anchorOf(titleOf(one))})`;

export function referenceOf(program, entryPoints, topics = TOPICS) {
  const api = apiOf(program, entryPoints);
  const problems = api.flatMap(({ entry, exports }) => problemsOf(entry, exports, topics[entry] ?? {}));
  if (problems.length > 0) return { text: '', problems };

  const seen = new Set();
  const [index, body] = [[], []];
  for (const [entry, sections] of Object.entries(topics)) {
    const { exports } = api.find((module) => module.entry === entry);
    index.push(`- [${code(entry)}](#${anchorOf(entry)})`);
    body.push(`## ${entry}`);
    for (const [section, links] of Object.entries(sections)) {
      const listed = namesIn(links).map(({ name, link }) => ({ ...exports.find((one) => one.name === name), link }));
      index.push(wrap(`${section}: ${listed.map(linkTo).join(', ')}`, '  - '));
      body.push(`### ${section}`);
      for (const one of listed) {
        if (seen.has(titleOf(one))) body.push(`${linkTo(one)} is exported here too.`);
        else
          body.push(
            ...entryOf(
              one,
              api.flatMap((module) => module.exports),
            ),
          );
        seen.add(titleOf(one));
      }
    }
  }
  return { text: `${[HEAD, index.join('\n'), ...body].join('\n\n')}\n`, problems };
}

function namesIn(links) {
  return Object.entries(links).flatMap(([link, names]) => names.split(/\s+/).map((name) => ({ name, link })));
}

/** A page explains a namespace's members together, and those of a shape such as `{ x, y }` need no words. */
const isBare = ({ members }) => members.length > 0 && members.every(({ doc }) => !doc);
const isTerse = (one, group) => isBare(group) || (one.kind === 'namespace' && group.members.some(({ doc }) => !doc));

function problemsOf(entry, exports, sections) {
  const listed = Object.values(sections)
    .flatMap(namesIn)
    .map(({ name }) => name);
  const names = exports.map(({ name }) => name);
  const lacking = (group, name, isWhole) => [
    ...(group.doc ? [] : [`${group.place}: ${name} is public, so it needs a doc comment, or else @internal.`]),
    ...(isWhole ? [] : group.members.flatMap((member) => lacking(member, member.forms[0], false))),
  ];
  const isWhole = (one, group) => isTerse(one, group) && (one.kind === 'namespace' || group.members.length <= 4);
  return [
    ...names.filter((name) => !listed.includes(name)).map((name) => `Add ${name} of ${entry} to ${TABLE}.`),
    ...listed
      .filter((name) => !names.includes(name))
      .map((name) => `${entry} has no ${name}: take it out of ${TABLE}.`),
    ...exports.flatMap((one) => one.groups.flatMap((group) => lacking(group, one.name, isWhole(one, group)))),
  ];
}

function entryOf(one, all) {
  const blocks = [`#### ${titleOf(one)}`];
  for (const group of one.groups) {
    const isLast = group === one.groups.at(-1);
    const notes = [
      group.doc,
      one.fields?.length > 0 && `Fields: ${one.fields.map(code).join(', ')}.`,
      ...(one.bases ?? []).map((base) => `It extends ${linkTo(all.find(({ symbol }) => symbol === base))}.`),
      isLast && `See [${pageTitle(one.link)}](${one.link}).`,
    ];
    if (group.forms.length > 0) blocks.push(group.forms.map(code).join(', or\n'));
    blocks.push(wrap(notes.filter(Boolean).join(' ')));
    if (isTerse(one, group)) blocks.push(wrap(group.members.map(({ forms }) => code(terse(one, forms[0]))).join(', ')));
    else if (group.members.length > 0) blocks.push(listOf(group.members, '').join('\n'));
  }
  return blocks;
}

/** In a namespace of mathematics, the names of the arguments say enough. */
function terse({ kind, name }, form) {
  return kind === 'namespace' ? form.slice(name.length + 1).replace(/: [^,)]+/g, '') : form;
}

function listOf(members, indent) {
  return members.flatMap(({ forms, doc, members }) => [
    wrap(`${forms.map(code).join(', or ')} — ${doc}`, `${indent}- `),
    ...listOf(members, `${indent}  `),
  ]);
}

function pageTitle(link) {
  return /^# (.*)/.exec(readFileSync(new URL(`../../docs/${link.split('#')[0]}`, import.meta.url), 'utf8'))[1];
}

/** It never breaks inside code or a link, nor before a word that would start a list. */
function wrap(text, bullet = '') {
  const lines = [bullet];
  for (const word of text.match(/(?:\[[^\]]*\]\([^)]*\)|`[^`]*`|\S)+/g)) {
    const line = lines.at(-1);
    if (line === bullet) lines[0] += word;
    else if (line.length + word.length < WIDTH || /^([-+*>]|\d+\.)$/.test(word)) lines[lines.length - 1] += ` ${word}`;
    else lines.push(' '.repeat(bullet.length) + word);
  }
  return lines.join('\n');
}
