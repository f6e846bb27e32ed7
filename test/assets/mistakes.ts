const [GATE, CHEST, CART, RACER] = ['Gate.prefab.jsonc', 'Chest.prefab.json', 'Cart.prefab.json', 'Racer.prefab.json'];
const [FAST, MAP] = ['Fast.prototype.json', 'yard.map.json'];

/** A file, a piece of it, what replaces that, the text at the caret, and the message. */
type Mistake = readonly [file: string, from: string, to: string, at: string, message: string];

/** Those that the JSON Schema sees too. */
export const OF_SHAPE: readonly Mistake[] = [
  [GATE, '"Door"', '"Dor"', '"Dor"', 'no component "Dor". Did you mean "Door"?'],
  [GATE, '"hp": 40', '"HP": 40', '"HP"', 'Health has no field "HP". Did you mean "hp"?'],
  [GATE, '40', '140', '140', 'Health.hp must be from 0 to 100, but got 140'],
  [GATE, '40', '"40"', '"40"', 'Remove the quotes'],
  [GATE, '40', '4.5', '4.5', 'must be a whole number'],
  [GATE, '"$optional"', '"optional"', '"optional"', 'Did you mean "$optional"?'],
  [GATE, '"Door": {}', '"Door": { "opened": 1 }', '"opened"', 'Door.opened is marked excludeFromPrototype'],
  [GATE, '"Door": {}', '"Door": true', 'true', 'Door must be an object of values'],
  [GATE, '"target": "/"', '"target": 5', '5', 'must be a path in quotes'],
  [GATE, '"version": 1', '"version": 2', '2', 'version 2, but this Replicore reads 1'],
  [GATE, '"version": 1', '"version": "1"', '"1"', '"version" must be the number 1'],
  [GATE, '"version": 1,', '', '{', 'has no version'],
  [RACER, '"extends"', '"extend"', '"extend"', 'Did you mean "extends"?'],
  [RACER, '"prefab"', '"Prefab"', '"Prefab"', 'Did you mean "prefab"?'],
  [RACER, '"boot"', '"a/b"', '"a/b"', 'cannot be named "a/b"'],
  [RACER, '"Coffre-doré"', '{ "prefab": "Coin" }', '"prefab": "Coin"', 'names its prefab with "extends"'],
  [CART, '"keep"', '"kepe"', '"kepe"', 'Did you mean "keep"?'],
  [CART, '"interpolated"', '"simulated"', '"simulated"', 'display.owner must be one of'],
  [CART, '[1, 2]', '[1, 2, 3]', '[1, 2, 3]', 'needs 2 numbers'],
  [CHEST, '"angry"', '"Angry"', '"Angry"', 'Did you mean "angry"?'],
  [CHEST, '["hot"]', '["hott"]', '"hott"', 'Did you mean "hot"?'],
  [CHEST, '"#ff0033"', '"red"', '"red"', '"#rrggbb"'],
  [CHEST, '"AQID"', '"A!"', '"A!"', 'base64'],
  [CHEST, '{ "a": 7 }', '{ "a": 7 }, {}', '[{', 'always has 2 elements'],
  [CHEST, '{ "a": 7 }', '{ "a": null }', 'null', 'Everything.pair[1].a must be a number'],
  [CHEST, '"go"', '"run"', '"run"', 'must be one of "wait", "go"'],
  [FAST, '"power"', '"powre"', '"powre"', 'Did you mean "power"?'],
  [MAP, '"open": true', '"open": 1', '1 }', 'Door.open must be true or false'],
  [MAP, '"süd": { "prefab": "Gate", ', '"süd": { ', '"süd": {', 'has no "prefab"'],
  [MAP, '"with": { "Door"', '"width": { "Door"', '"width"', 'Did you mean "with"?'],
];

export const OF_MEANING: readonly Mistake[] = [
  [GATE, '"/"', '"levr"', '"levr"', 'Did you mean "lever"?'],
  [GATE, '"/"', '"."', '"."', 'Gate/lever has no Door'],
  [GATE, '"/"', '"../.."', '"../.."', 'leads above the root'],
  [GATE, '"Door": {}', '"Door": {}, "Door": {}', '"Door": {}, "H', '"Door" is given twice'],
  [GATE, '{ "Switch"', '{ "Transform2D": {}, "Transform3D": {}, "Switch"', '"lever"', 'has both Transform2D and'],
  [RACER, '"Cart"', '"Kart"', '"Kart"', 'Did you mean "Cart"?'],
  [RACER, '"Cart"', '"Racer"', '"Racer",\n  "c', 'Racer → Racer'],
  [RACER, '"Fast"', '"Fats"', '"Fats"', 'Did you mean "Fast"?'],
  [RACER, '"Engine"', '"Health"', '"Fast"', 'a prototype of Engine, and not of Health'],
  [RACER, '"Racer"', '"Coin"', '"Coin"', 'also declared in the code'],
  [RACER, '"Racer"', '"Gate"', '"Gate"', 'also declared in Gate.prefab.jsonc'],
  [CART, '["Transform2D"]', '["Door"]', '["Door"]', 'not one of its components'],
  [CHEST, '"Coin"', '"Coins"', '"Coins"', 'Did you mean "Coin"?'],
  [CHEST, '"2"', '"two"', '"two":', 'A key of Everything.levels must be a number'],
  [CHEST, '"宝箱"', '"宝箱宝箱宝箱宝箱"', '"宝箱', 'holds at most 20 bytes'],
  [MAP, '"süd", ', '"sud", ', '"sud"', 'Did you mean "süd"?'],
  [MAP, '"lever"', '"leaver"', '"leaver"', 'Did you mean "lever"?'],
  [MAP, '"Cart"', '"Carts"', '"Carts"', 'Did you mean "Cart"?'],
  [MAP, '"Door": { "open": true }', '"Engine": {}', '"Engine": {}', 'Gate has no Engine'],
  [MAP, '"Door": { "open": true }', '"Replicated": { "recursive": false }', '"Replicated"', 'shapes the nodes'],
];

export const OF_SYNTAX: readonly Mistake[] = [
  [GATE, '"Gate",', '"Gate"', '"components"', 'A comma is missing'],
  [GATE, '"Door"', "'Door'", "'Door'", 'straight double quotes'],
  [GATE, '"Door"', '“Door”', '“Door”', 'straight double quotes'],
  [GATE, '"Door"', 'Door', 'Door', 'need double quotes'],
  [GATE, '40', '040', '40', 'may not start with 0'],
  [GATE, '40', '4,5', '5', 'a point before its decimals'],
  [GATE, '40', 'NaN', 'NaN', 'only finite numbers'],
  [GATE, 'true', 'True', 'True', 'Write true, false or null'],
  [GATE, ' 40', '\u00a040', '\u00a0', 'U+00A0'],
  [GATE, '"/"', '"\\lever"', '"\\lever"', 'unknown escape'],
  [GATE, '  "children"', '<<<<<<< HEAD\n"children"', '<<<', 'merge conflict'],
];
