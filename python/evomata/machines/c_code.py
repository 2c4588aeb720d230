"""A machine as a C99 header that needs no heap and nothing else."""

import re
from collections.abc import Sequence

from evomata.common.errors import InputError, brief
from evomata.machines.table import CONTROL, NEXT, OUTPUT, Symbol, Table

_TEMPLATE = """\
/* A state machine, exported by Evomata. C99, with no heap; include it or compile it as it is.
 *
 *     {state_type} state;
 *     {name}_reset(&state);
 *     {number} output = {name}_step(&state, {first_input});
 *
 * In an alphabet of integers a symbol stands for itself. In any other it is its position.
 */
#ifndef EVOMATA_{NAME}_H
#define EVOMATA_{NAME}_H

#include <stdint.h>

{input_constants}

{output_constants}

/* How many symbols there are. */
enum {{ {NAME}_INPUTS = {inputs}, {NAME}_OUTPUTS = {outputs} }};

/* A number that is no output, and what the machine says before any input, if anything. */
{special_constants}

typedef struct {{
  uint16_t module, state, resume;
}} {state_type};

/* The symbol's position in its alphabet, or -1 if there is no such symbol. */
static inline int {name}_input_position({number} input) {{
{input_position}
}}

static inline int {name}_output_position({number} output) {{
{output_position}
}}

/* The symbol in UTF-8, or a null pointer if there is no such symbol. */
static inline const char *{name}_input_name({number} input) {{
  static const char *const names[] = {{{input_names}}};
  int position = {name}_input_position(input);
  return position < 0 ? 0 : names[position];
}}

static inline const char *{name}_output_name({number} output) {{
  static const char *const names[] = {{{output_names}}};
  int position = {name}_output_position(output);
  return position < 0 ? 0 : names[position];
}}

static inline void {name}_reset({state_type} *at) {{
  at->module = 0;
  at->state = at->resume = {start};
}}

/* Reads one input and returns the output. For any other: gives {NAME}_NO_OUTPUT, and stays. */
static inline {number} {name}_step({state_type} *at, {number} input) {{
  /* By module: its first row and its start state. */
  static const uint16_t modules[][2] = {{{modules}}};
  /* By row and input: the output's position, the next state and the module that reads on. */
  static const {cell} links[][{NAME}_INPUTS][3] = {{
{links}
  }};
{output_table}  const {cell} *link;
  int position = {name}_input_position(input);
  if (position < 0) return {NAME}_NO_OUTPUT;
  link = links[modules[at->module][0] + at->state][position];
  if (at->module == 0) at->resume = link[1];
  if (link[2] == at->module)
    at->state = link[1];
  else
    at->state = link[2] == 0 ? at->resume : modules[link[2]][1];
  at->module = link[2];
  return {output};
}}

#endif
"""

#: The names that, with `_t`, are types of C, C++, POSIX or the GNU C library.
_STANDARD_TYPES = re.compile(
    r"""u?_?int(_fast|_least)?\d+ | u?int(max|ptr) | char\d+ | (atomic|pthread|posix|cookie)(_\w+)?
    | (blkcnt|fpos|fsblkcnt|fsfilcnt|glob|ino|off|rlim)(64)? | (l|ll|imax)?div | (u_)?quad
    | sig(_atomic|event|handler|info|set|val)? | reg(ex|ister|match|off|_errcode|_syntax)
    | active_reg | align_val | blksize | caddr | cc | clock | clockid | cnd | comparison_fn
    | cpu_set | daddr | dev | double | errno | error | femode | fenv | fexcept | float | fpregset
    | fsid | gid | greg(set)? | iconv | id(type)? | in_addr | in_port | key | Lmid | locale | loff
    | max_align | mbstate | mcontext | mode | mqd | msglen | msgqnum | mtx | nfds | nlink | nothrow
    | nullptr | pid | ptrdiff | re_dfa | rsize | s_reg | sa_family | sem | shmatt | s?size | socklen
    | speed | stack | s?useconds | tcflag | thrd(_start)? | time | timer | tss(_dtor)? | ucontext
    | uid | wchar | wctrans | wctype | wint | wordexp""",
    re.VERBOSE,
)
#: The least that C promises of an `int`, and so of an enumeration.
_INT = range(-(2**15) + 1, 2**15)


def write(table: Table, name: str) -> str:
    """Every name that a program uses begins with `name`."""
    if not (isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)):
        raise InputError(f"the name {brief(name)} must be a letter, then letters, digits or _")
    signature, cells = table.signature, table.links[:, :, [OUTPUT, NEXT, CONTROL]]
    prefix = name.upper()
    inputs = _constants(f"{prefix}_IN_", signature.inputs)
    outputs = _constants(f"{prefix}_OUT_", signature.outputs)
    values = list(outputs.values())
    none = max(set(range(-len(values) - 1, 0)) - set(values))
    initial = none if table.initial_output is None else values[table.initial_output]
    is_wide = any(value not in _INT for value in (*inputs.values(), *values))
    number = "int64_t" if is_wide else "int"
    output_table = f"  static const {number} outputs[] = {{{', '.join(outputs)}}};\n"
    modules, first_row = [], 0
    for size, start in table.sizes_and_starts:
        modules.append([first_row, start])
        first_row += size
    braces = str.maketrans("[]", "{}")
    return _TEMPLATE.format(
        name=name,
        NAME=prefix,
        state_type=f"{name}_machine_t" if _STANDARD_TYPES.fullmatch(name) else f"{name}_t",
        number=number,
        first_input=next(iter(inputs)),
        input_constants=_definitions(inputs, is_wide),
        output_constants=_definitions(outputs, is_wide),
        special_constants=_definitions(
            {f"{prefix}_NO_OUTPUT": none, f"{prefix}_INITIAL_OUTPUT": initial}, is_wide
        ),
        inputs=len(inputs),
        outputs=len(outputs),
        input_position=_position("input", inputs, f"{prefix}_INPUTS"),
        output_position=_position("output", outputs, f"{prefix}_OUTPUTS"),
        input_names=", ".join(map(_string, signature.inputs)),
        output_names=", ".join(map(_string, signature.outputs)),
        start=modules[0][1],
        modules=str(modules)[1:-1].translate(braces),
        cell="uint8_t" if cells.max() < 256 else "uint16_t",
        links="\n".join(f"    {row}," for row in cells.tolist()).translate(braces),
        output_table="" if _are_positions(outputs) else output_table,
        output="link[0]" if _are_positions(outputs) else "outputs[link[0]]",
    )


def _constants(prefix: str, symbols: Sequence[Symbol]) -> dict[str, int]:
    """A name and a value for each symbol. If any two names would be the same, all get numbers."""
    integers = [symbol for symbol in symbols if isinstance(symbol, int)]
    if len(integers) == len(symbols):
        return {prefix + str(value).replace("-", "MINUS_"): value for value in integers}
    words = [re.sub("[^A-Za-z0-9]+", "_", str(it)[:24]).strip("_").upper() for it in symbols]
    if len(set(words)) < len(words) or not all(words):
        words = [f"{number}_{word}".rstrip("_") for number, word in enumerate(words)]
    return {prefix + word: position for position, word in enumerate(words)}


def _are_positions(constants: dict[str, int]) -> bool:
    return list(constants.values()) == list(range(len(constants)))


def _definitions(constants: dict[str, int], is_wide: bool) -> str:
    if not is_wide:
        return "enum {\n" + ",\n".join(f"  {it} = {n}" for it, n in constants.items()) + "\n};"
    # The lowest integer has no literal, as that would be minus one that is too high.
    literals = {it: "INT64_MIN" if n == -(2**63) else f"({n}LL)" for it, n in constants.items()}
    return "\n".join(f"#define {it} {literal}" for it, literal in literals.items())


def _position(variable: str, constants: dict[str, int], count: str) -> str:
    if _are_positions(constants):
        return f"  return {variable} >= 0 && {variable} < {count} ? (int){variable} : -1;"
    cases = "".join(f"    case {it}: return {at};\n" for at, it in enumerate(constants))
    return f"  switch ({variable}) {{\n{cases}    default: return -1;\n  }}"


def _string(symbol: Symbol) -> str:
    """A question mark is escaped too, as two of them can begin a trigraph."""
    plain = set(range(ord(" "), ord("~") + 1)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in str(symbol).encode()) + '"'
