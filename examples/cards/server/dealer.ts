/** Runs the rounds of one table. It ignores a move that is out of turn or against the rules, whoever makes it. */
import type { Accessor, Server, Stop } from 'replicore';
import { Player, type PlayerEntity, Table } from '../shared/game.js';
import { type Card, DECK, fits, HAND_SIZE, isSame, isWild, PLAYERS, type Suit, TURN_MS } from '../shared/rules.js';
import { chooseMove, THINK_MS } from './bot.js';
import { Deck, type Pick } from './deck.js';

const order = (card: Card) => DECK.findIndex((other) => isSame(card, other));

export class Dealer {
  private readonly table: Accessor<typeof Table>;
  private deck: Deck;
  private rounds = 0;
  private stopTimer?: Stop;

  constructor(
    private readonly server: Server,
    private readonly players: readonly PlayerEntity[],
    private readonly pick: Pick,
  ) {
    this.table = server.world.single(Table).get(Table);
    this.deck = new Deck(pick);
  }

  deal(): void {
    const { table, players } = this;
    if (table.playing) return;
    // Nobody joins in the middle of a round. A player who reloads still gets back in.
    this.server.lock();
    this.deck = new Deck(this.pick);
    table.top = this.deck.take()!;
    table.suit = table.top.suit;
    table.playing = true;
    table.winner = null;
    for (const player of players) {
      player.get(Player).lastMove = 'none';
      for (let i = 0; i < HAND_SIZE; i++) this.giveCard(player);
    }
    this.startTurn(players[this.rounds++ % PLAYERS]);
  }

  play(player: PlayerEntity, card: Card, suit: Suit): void {
    const { table } = this;
    const state = player.get(Player);
    const index = state.hand.findIndex((held) => isSame(held, card));
    if (table.turn !== player || index < 0 || !fits(card, table)) return;
    // `table.top` is live, and is about to show the new card.
    this.deck.discard({ ...table.top });
    table.top = card;
    table.suit = isWild(card) ? suit : card.suit;
    table.deckSize = this.deck.size;
    state.hand.splice(index, 1);
    state.handSize = state.hand.length;
    state.lastMove = 'played';
    if (state.hand.length === 0) this.finish(player);
    else this.passTurn(player);
  }

  draw(player: PlayerEntity): void {
    if (this.table.turn !== player) return;
    player.get(Player).lastMove = this.giveCard(player) ? 'drew' : 'passed';
    this.passTurn(player);
  }

  /** A bot moves soon. A person has until the deadline, and then draws. */
  startTurn(player: PlayerEntity): void {
    const { server, table } = this;
    table.turn = player;
    table.turnEndsAt = server.world.nowMs + TURN_MS;
    this.stopTimer?.();
    this.stopTimer =
      player.get(Player).presence === 'bot'
        ? server.after(THINK_MS, () => this.moveAsBot(player))
        : server.after(TURN_MS, () => this.draw(player));
  }

  private passTurn(from: PlayerEntity): void {
    this.startTurn(this.players[(from.get(Player).place + 1) % PLAYERS]);
  }

  private moveAsBot(player: PlayerEntity): void {
    const move = chooseMove(player.read(Player).hand, this.table);
    if (move) this.play(player, move.card, move.suit);
    else this.draw(player);
  }

  private giveCard(player: PlayerEntity): boolean {
    const card = this.deck.take();
    if (!card) return false;
    const state = player.get(Player);
    state.hand.splice(state.hand.filter((held) => order(held) < order(card)).length, 0, card);
    state.handSize = state.hand.length;
    this.table.deckSize = this.deck.size;
    return true;
  }

  private finish(winner: PlayerEntity): void {
    const { table } = this;
    this.stopTimer?.();
    table.playing = false;
    table.turn = null;
    table.winner = winner;
    winner.get(Player).wins++;
    for (const player of this.players) Object.assign(player.get(Player), { hand: [], handSize: 0, lastMove: 'none' });
    this.server.unlock();
  }
}
