import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evomata as em
from strategies import AWKWARD, build, machines, words

WARNINGS = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
C_HEADERS = """assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg
stddef stdint stdio stdlib string time wchar wctype dirent fcntl glob pthread regex semaphore
termios unistd sys/socket sys/stat sys/types"""
READER = """
#include <stdio.h>
#include "ant.h"
int main(void) {
  ant_t state;
  long long input;
  ant_reset(&state);
  while (scanf("%lld", &input) == 1) {
    NUMBER output = ant_step(&state, (NUMBER)input);
    if (output != ANT_NO_OUTPUT) printf("%lld %s", (long long)output, ant_output_name(output));
    printf("\\036");
  }
  return 0;
}
"""


def numbers(alphabet):
    """What stands for each symbol in C."""
    are_integers = all(isinstance(symbol, int) for symbol in alphabet)
    return {symbol: symbol if are_integers else at for at, symbol in enumerate(alphabet)}


def check_against_python(folder, model, word):
    header = build(model).to_c("ant")
    (folder / "ant.h").write_text(header, encoding="ascii")
    number = re.search(r"(\w+) ant_step", header)[1]
    (folder / "main.c").write_text(READER.replace("NUMBER", number))
    subprocess.run(["cc", "-std=c99", *WARNINGS, "main.c", "-o", "main"], cwd=folder, check=True)
    inputs, outputs = numbers(model.inputs), numbers(model.outputs)
    unknown = min(set(range(len(inputs) + 1)) - set(inputs.values()))
    given = " ".join(map(str, [unknown, *(inputs[symbol] for symbol in word)]))
    said = subprocess.check_output(folder / "main", input=given, encoding="utf-8")
    assert said.split("\036")[:-1] == ["", *(f"{outputs[it]} {it}" for it in model.run(word))]


@settings(max_examples=15)
@given(st.data(), machines() | machines(AWKWARD, AWKWARD))
def test_it_compiles_cleanly_and_behaves_the_same(tmp_path, data, model):
    check_against_python(tmp_path, model, data.draw(words(model)) + model.inputs)


@pytest.mark.parametrize(
    "symbols", [[1, 0], [-1, 0, 1], [4, 2, -2, 404], [70_000, -1], [-(2**63), 2**63 - 1, 0]]
)
@settings(max_examples=3)
@given(st.data())
def test_integer_symbols_stand_for_themselves(tmp_path, symbols, data):
    model = data.draw(machines(symbols, symbols))
    check_against_python(tmp_path, model, data.draw(words(model)) + model.inputs)


@pytest.mark.parametrize(
    ("compiler", "extra"),
    [
        (["cc", "-D_GNU_SOURCE", "-xc"], ["stdatomic.h", "threads.h"]),
        (["c++", "-std=c++17", "-xc++"], ["cstddef", "new", "string", "mutex", "ctime"]),
    ],
)
def test_no_name_collides_with_the_standard_library(tmp_path, compiler, extra):
    """Every type that these headers define lends its name to a machine."""
    headers = [*(f"{name}.h" for name in C_HEADERS.split()), *extra]
    includes = "".join(f"#include <{name}>\n" for name in headers)
    standard = subprocess.check_output([*compiler, "-E", "-P", "-"], input=includes, text=True)
    declared = re.findall(r"^typedef .*\b([a-zA-Z]\w*)_t;|^} *([a-z]\w*)_t;", standard, re.M)
    names = {*map("".join, declared), "stdio", "math", "string", "int", "exit", "seek"}
    machine = em.evolve(em.Task([0, 1], "ab", lambda _: 0, goal=0), em.Climb(states=1), seed=0).best
    assert {"time", "size"} < names
    source = includes + "".join(machine.to_c(name) for name in sorted(names))
    subprocess.run(
        [*compiler, "-fsyntax-only", "-Werror", "-"], input=source, text=True, check=True
    )
    assert "} time_machine_t;" in source
    assert "} math_t;" in source
