class_name ReplicoreResult
extends RefCounted
## The outcome of an RPC or a message: [code]var result: ReplicoreResult = await entity.call_rpc(...)[/code].

## What the server's handler returned, or null.
var value: Variant
## Null if the call worked.
var error: ReplicoreError
