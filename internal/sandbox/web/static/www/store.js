// Hydrates the server-rendered state as Vue and Pinia do.
import { $, config } from '../dom.js';

export const store = window.__INITIAL_STATE__;

class Ref {
  constructor(owner, key) {
    const live = { get: () => owner[key], enumerable: true };
    Object.defineProperties(this, { _rawValue: live, _value: live });
    this.__v_isRef = true;
    this.dep = { subscriber: this }; // circular, like Vue's bookkeeping
  }

  get value() {
    return this._value;
  }
}

const plain = new Set(['noteDetailMap', 'notificationCount', 'notificationMap', 'qrData', 'searchContext']);
const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

window.__INITIAL_STATE__ = mapValues(store, owner => mapValues(owner, (value, key) => plain.has(key) ? value : new Ref(owner, key)));
$('#app').__vue_app__ = { config: { globalProperties: { $pinia: { _s: new Map(Object.entries(store)) } } } };
if (config.StateRemoved) delete window.__INITIAL_STATE__;

// camel turns an API payload's keys into the state's.
export function camel(value) {
  if (Array.isArray(value)) return value.map(camel);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.replace(/_(.)/g, (_, c) => c.toUpperCase()), camel(inner)]));
}
