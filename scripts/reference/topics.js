/** The exports in the order of the reference, each under the part of the manual that explains it. */
export const TOPICS = {
  replicore: {
    'Components and fields': {
      'fields.md': 'component Component AnyComponent',
      'world.md#hooks': 'ComponentOptions',
      'fields.md#types': 't Vec2 Vec3 Quat Color Json',
      'visibility.md#conditions': 'condition Condition NamedCondition',
      'fields.md#custom-types': 'Codec BitWriter BitReader BitSerializer',
    },
    'Built-in components': {
      'world.md#nodes-and-hierarchies': 'Replicated',
      'world.md#prefabs': 'Transform2D Transform3D Transform2DVertical View MapEntityLink',
      'bindings.md#the-properties-component': 'Properties',
    },
    'Assets and the protocol': {
      'world.md#prefabs': 'prefab Prefab AnyPrefab EntityDefinition',
      'assets.md#prototypes': 'ComponentPrototype',
      'world.md#maps': 'map GameMap LoadedMap',
      'world.md#the-protocol': 'protocol Protocol',
    },
    Calls: {
      'calls.md#rpcs': 'rpc RpcSpec Rpc',
      'calls.md#messages': 'message Message',
      'calls.md#dropped-calls': 'DroppedCall',
    },
    'The world': {
      'world.md': 'World HostedWorld',
      'world.md#entities': 'Entity Accessor Snapshot',
      'world.md#nodes-and-hierarchies': 'Node Item',
      'world.md#ownership': 'Peer',
      'world.md#signals': 'Stop',
      'world.md#columns': 'ColumnChunk',
    },
    'Rooms and servers': {
      'rooms.md': 'room Room',
      'sessions.md#the-server': 'Server Connection',
      'rooms.md#creating-rooms-and-reserving-seats': 'Rooms CreateOptions SeatOptions',
      'rooms.md#listing': 'RoomInfo',
    },
    Clients: {
      'sessions.md#connect': 'Client ClientOptions ClientStatus',
      'sessions.md#modes': 'joinLocal',
      'sessions.md#statistics': 'ConnectionStats ClientStats',
      'networks.md#lanes': 'Lane',
    },
    Prediction: {
      'prediction.md#simulations': 'simulation Simulation SimulationContext',
      'prediction.md#rollback': 'Rollback',
      'prediction.md#displays': 'Display',
    },
    'Errors and limits': {
      'sessions.md#errors': 'ReplicationError ErrorCode SessionCode',
      'sessions.md#limits': 'Limits',
    },
    Saves: { 'saves.md#options': 'RestoreOptions', 'saves.md#older-saves': 'SaveData SavedEntity' },
    Bindings: {
      'bindings.md#properties': 'bind Binding BindOptions PropertyAccess PropertyType',
      'bindings.md#replication-configs': 'ReplicationConfig ConfigEntry parseReplicationConfig',
    },
    'Fixed point': {
      'fixed-point.md#numbers': 'FP',
      'fixed-point.md#vectors-and-quaternions': 'FPVector2 FPVector3 FPQuaternion',
    },
    'Hosts of your own': { 'sessions.md#writing-a-host': 'Transport Endpoint ServerOptions' },
    'Inferred types': {
      'fields.md#type-names': `Field TypedField VectorField FlagsField RefField PrototypeRefField ListField MapField
        SetField StructField UnionField OptionalField LiveValues CopiedValues InputValues PartialValues`,
    },
  },
  'replicore/client': {
    Connecting: {
      'sessions.md#connect': 'connect ConnectOptions',
      'sessions.md#modes': 'offline OfflineOptions',
      'rooms.md#listing': 'listRooms ListOptions',
    },
    'Recording and replay': {
      'recordings.md#recording': 'record RecordOptions Recording RecordingSink',
      'recordings.md#playing': 'openReplay ReplayOptions Replay',
    },
  },
  'replicore/node': {
    Serving: {
      'operations.md#serve': 'serve ServeOptions Host',
      'rooms.md': 'room',
      'operations.md#limits': 'HostLimits',
      'networks.md#webrtc': 'DatagramOptions',
      'inspector.md': 'InspectorOptions',
    },
    'Load tests': { 'bots.md#the-script': 'Bot' },
    'Save files': { 'saves.md#files': 'writeSave readSave ReadSaveOptions' },
    'Recording files': { 'recordings.md#recording': 'record RecordOptions Recording RecordingSink' },
  },
  'replicore/assets': {
    'Asset files': { 'assets.md#loading': 'loadAssets readAssetFiles Assets AssetFiles FileError Problem' },
  },
  'replicore/testing': {
    'Virtual time': { 'sessions.md#testnet': 'TestNet TestNetOptions JoinOptions Packet' },
    'Bad links': {
      'networks.md#simulating-a-link': 'LinkConditions LinkOptions Datagram',
      'networks.md#on-a-real-connection': 'LinkConditioner',
    },
  },
  'replicore/cluster': {
    'Many servers': {
      'cluster.md#set-up': 'cluster Cluster ClusterOptions',
      'cluster.md#deployment': 'HostCluster ClusterStats',
    },
  },
  'replicore/three': { 'three.js': { 'bindings.md#threejs': 'bindScene SceneBinding SceneOptions ModelOptions' } },
  'replicore/react': { Hooks: { 'bindings.md#react': 'useComponent useQuery useStatus' } },
};
