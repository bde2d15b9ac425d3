#!/usr/bin/env node
import './require-node.js';

// A dynamic import, because an older Node would fail to parse the program before the version check ran.
await import('./program.js');
