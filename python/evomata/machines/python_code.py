"""A machine as a Python module that needs nothing else."""

from evomata.machines.table import Table

_TEMPLATE = '''\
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


def write(table: Table) -> str:
    blocks = []
    for module in table.modules():
        rows = (
            {k.input: (k.output, k.next, k.control) for k in state.links} for state in module.states
        )
        blocks.append("    (\n" + "".join(f"        {row!a},\n" for row in rows) + "    ),\n")
    return _TEMPLATE.format(
        inputs=table.signature.inputs,
        outputs=table.signature.outputs,
        initial=table.initial_symbol,
        starts=tuple(start for _, start in table.sizes_and_starts),
        links="".join(blocks),
    )
