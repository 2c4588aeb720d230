"""A machine as source code that needs nothing else: Python, or C99 without a heap."""

import re
from collections.abc import Sequence

from evomata.common.errors import InputError, brief
from evomata.machines.table import CONTROL, NEXT, OUTPUT, Symbol, Table

_PYTHON = '''\
"""A state machine, exported by Evomata. Use run(symbols), or Machine().step(symbol)."""

INPUTS = {inputs!a}
OUTPUTS = {outputs!a}
INITIAL_OUTPUT = {initial!a}

# By module: the start state.
STARTS = {starts!a}
# By module, state and input: (output, next state, module that reads the next input).
LINKS = (
{links})


class Machine:
    def __init__(self):
        self.reset()

    def reset(self):
        self.module = 0
        self.state = self.resume = STARTS[0]

    def step(self, symbol):
        """Read one input and return the output."""
        try:
            output, next_state, control = LINKS[self.module][self.state][symbol]
        except KeyError:
            raise ValueError(repr(symbol) + " is not an input of this machine") from None
        if self.module == 0:
            self.resume = next_state
        if control == self.module:
            self.state = next_state
        else:
            self.state = self.resume if control == 0 else STARTS[control]
        self.module = control
        return output


def run(symbols):
    """The output for each input, from the start state."""
    machine = Machine()
    return [machine.step(symbol) for symbol in symbols]
'''

_C = """\
/* A state machine, exported by Evomata. C99, with no heap; include it or compile it as it is.
 *
 *     {name}_t state;
 *     {name}_reset(&state);
 *     int output = {name}_step(&state, {first_input});
 */
#ifndef {NAME}_H
#define {NAME}_H

#include <stdint.h>

enum {{
{input_constants}
  {NAME}_INPUTS
}};

enum {{
{output_constants}
  {NAME}_OUTPUTS
}};

/* What the machine says before any input, or -1. */
enum {{ {NAME}_INITIAL_OUTPUT = {initial} }};

typedef struct {{
  uint16_t module, state, resume;
}} {name}_t;

/* The symbol in UTF-8, or a null pointer if there is no such input. */
static inline const char *{name}_input_name(int input) {{
  static const char *const names[] = {{{input_names}}};
  return input >= 0 && input < {NAME}_INPUTS ? names[input] : 0;
}}

static inline const char *{name}_output_name(int output) {{
  static const char *const names[] = {{{output_names}}};
  return output >= 0 && output < {NAME}_OUTPUTS ? names[output] : 0;
}}

static inline void {name}_reset({name}_t *at) {{
  at->module = 0;
  at->state = at->resume = {start};
}}

/* Reads one input and returns the output. For an input out of range: returns -1, and stays. */
static inline int {name}_step({name}_t *at, int input) {{
  /* By module: its first row and its start state. */
  static const uint16_t modules[][2] = {{{modules}}};
  /* By row and input: the output, the next state and the module that reads the next input. */
  static const {cell} links[][{NAME}_INPUTS][3] = {{
{links}
  }};
  const {cell} *link;
  if (input < 0 || input >= {NAME}_INPUTS) return -1;
  link = links[modules[at->module][0] + at->state][input];
  if (at->module == 0) at->resume = link[1];
  if (link[2] == at->module)
    at->state = link[1];
  else
    at->state = link[2] == 0 ? at->resume : modules[link[2]][1];
  at->module = link[2];
  return link[0];
}}

#endif
"""


def python(table: Table) -> str:
    blocks = []
    for module in table.modules():
        rows = (
            {k.input: (k.output, k.next, k.control) for k in state.links} for state in module.states
        )
        blocks.append("    (\n" + "".join(f"        {row!a},\n" for row in rows) + "    ),\n")
    return _PYTHON.format(
        inputs=table.signature.inputs,
        outputs=table.signature.outputs,
        initial=table.initial_symbol,
        starts=tuple(start for _, start in table.sizes_and_starts),
        links="".join(blocks),
    )


def c99(table: Table, name: str) -> str:
    """Every name in the code begins with `name`."""
    if not (isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)):
        raise InputError(f"the name {brief(name)} must be a letter, then letters, digits or _")
    signature, cells = table.signature, table.links[:, :, [OUTPUT, NEXT, CONTROL]]
    inputs = _constants(f"{name.upper()}_IN_", signature.inputs)
    outputs = _constants(f"{name.upper()}_OUT_", signature.outputs)
    modules, first_row = [], 0
    for size, start in table.sizes_and_starts:
        modules.append([first_row, start])
        first_row += size
    braces = str.maketrans("[]", "{}")
    return _C.format(
        name=name,
        NAME=name.upper(),
        first_input=inputs[0],
        input_constants="\n".join(f"  {constant}," for constant in inputs),
        output_constants="\n".join(f"  {constant}," for constant in outputs),
        initial=-1 if table.initial_output is None else outputs[table.initial_output],
        input_names=", ".join(map(_c_string, signature.inputs)),
        output_names=", ".join(map(_c_string, signature.outputs)),
        start=modules[0][1],
        modules=str(modules)[1:-1].translate(braces),
        cell="uint8_t" if cells.max() < 256 else "uint16_t",
        links="\n".join(f"    {row}," for row in cells.tolist()).translate(braces),
    )


def _constants(prefix: str, symbols: Sequence[Symbol]) -> list[str]:
    """A name for each symbol. If any two would be the same, all get their numbers."""
    words = [
        re.sub("[^A-Za-z0-9]+", "_", str(symbol)[:24]).strip("_").upper() for symbol in symbols
    ]
    if len(set(words)) < len(words) or not all(words):
        words = [f"{number}_{word}".rstrip("_") for number, word in enumerate(words)]
    return [prefix + word for word in words]


def _c_string(symbol: Symbol) -> str:
    """A question mark is escaped too, as two of them can begin a trigraph."""
    plain = set(range(ord(" "), ord("~") + 1)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in str(symbol).encode()) + '"'
