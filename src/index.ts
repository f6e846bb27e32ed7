/** Definitions, `World`, `Server` and `Client`. It runs anywhere. */
export { type GameMap, map } from './assets/map.js';
export { type EntityDefinition, prefab } from './assets/prefab.js';
export { type Protocol, protocol } from './assets/protocol.js';
export type { Simulation } from './assets/simulation.js';
export { bind, type Binding, type BindOptions, type PropertyAccess } from './bindings/binding.js';
export type { ConfigEntry, ReplicationConfig } from './bindings/config.js';
export { parseReplicationConfig } from './bindings/config-file.js';
export { Properties, type PropertyType } from './bindings/properties.js';
export { Client, type ClientOptions, type ClientStats, type ClientStatus } from './client/client.js';
export { type ErrorCode, ReplicationError, type SessionCode } from './errors.js';
export type { Limits } from './limits.js';
export type { DroppedCall } from './link/handlers.js';
export type { ConnectionStats, Lane, Transport } from './link/transport.js';
/** Fixed-point numbers, whose functions give the same bits on every JavaScript engine. */
export * as FP from './math/fp.js';
/** Rotations in fixed point. A function fills and returns `out`, or else makes a new object. */
export * as FPQuaternion from './math/fp-quaternion.js';
/** 2D vectors in fixed point. A function fills and returns `out`, or else makes a new object. */
export * as FPVector2 from './math/fp-vector2.js';
/** 3D vectors in fixed point. A function fills and returns `out`, or else makes a new object. */
export * as FPVector3 from './math/fp-vector3.js';
export type { Color, Quat, Vec2, Vec3 } from './math/vectors.js';
export type { Rollback } from './motion/reports.js';
export { simulation, type SimulationContext } from './motion/simulation.js';
export { MapEntityLink, Replicated, Transform2D, Transform2DVertical, Transform3D, View } from './schema/builtins.js';
export { type Message, message, type Rpc, rpc, type RpcSpec } from './schema/calls.js';
export { component } from './schema/component.js';
export type {
  Accessor,
  AnyComponent,
  Component,
  ComponentOptions,
  ComponentPrototype,
  Snapshot,
} from './schema/component.js';
export { type Condition, condition, type NamedCondition } from './schema/condition.js';
export type { CopiedValues, Field, InputValues, LiveValues, PartialValues, TypedField } from './schema/field.js';
// A game that emits declarations must be able to name the types that its definitions infer.
export type { Json, ListField, MapField, OptionalField, PrototypeRefField, RefField } from './schema/field-types.js';
export type { FlagsField, SetField, StructField, UnionField, VectorField } from './schema/field-types.js';
export type { AnyPrefab, Display, Entity, Item, Node, Peer, Prefab, Stop } from './schema/handles.js';
export { BitReader, type BitSerializer, BitWriter, type Codec } from './schema/streams.js';
/** The types of fields and arguments. Each also takes the options of any field, such as `default` and `condition`. */
export * as t from './schema/t.js';
export type { Connection } from './server/connection.js';
export { type Room, room } from './server/room.js';
export type { CreateOptions, RoomInfo, Rooms, SeatOptions } from './server/rooms.js';
export { type Endpoint, Server, type ServerOptions } from './server/server.js';
export { joinLocal } from './session/local.js';
export { World } from './session/standalone.js';
export type { ColumnChunk } from './world/columns.js';
export type { RestoreOptions, SaveData, SavedEntity } from './world/saving.js';
// The type of `server.world` and `client.world`, which a game's declarations must be able to name too.
export type { LoadedMap, World as HostedWorld } from './world/world.js';
