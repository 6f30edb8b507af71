"""Turn steps into statements: rebinding, new names, chains, aliases and inplace=."""

from collections.abc import Sequence

from draft import DF, Draft, Step, indented


def is_chainable(step: Step) -> bool:
    return step.expression.startswith(DF) and step.expression.count(DF) == 1 and not step.setup


def chained(draft: Draft, target: str, links: list[str]) -> list[str]:
    if len(links) > 2 and draft.chance(0.6):
        return [f"{target} = (", *indented(links), ")"]
    return [f"{target} = {''.join(links)}"]


def spell(
    draft: Draft, steps: Sequence[Step], name: str, start: str = "", keeps_name: bool = False
) -> tuple[list[str], str]:
    """Statements that apply the steps to `name`, first bound to `start` if given; and the result's name."""
    lines: list[str] = []
    links = [start] if start else []
    chain_rate = draft.pick([0, 0, 0.3, 1])
    rename_rate = 0 if keeps_name else draft.pick([0, 0.3, 0.8])
    for step in steps:
        wants_chain = draft.chance(chain_rate)
        if links and wants_chain and is_chainable(step):
            links.append(step.expression[1:])
            continue
        if links:
            lines += chained(draft, name, links)
            links = []
        if not keeps_name and draft.chance(0.03):
            lines.append(f"{(alias := draft.fresh('alias'))} = {name}")
            name = alias
        lines += [line.replace(DF, name) for line in step.setup]
        expression = step.expression.replace(DF, name)
        if step.statements and not (expression and (wants_chain or draft.chance(0.1))):
            lines += [line.replace(DF, name) for line in step.statements]
        elif step.takes_inplace and draft.chance(0.2):
            lines.append(f"{expression[:-1]}{'' if expression.endswith('()') else ', '}inplace=True)")
        else:
            links = [name, expression[len(name) :]] if is_chainable(step) else [expression]
            if draft.chance(rename_rate):
                name = draft.fresh("table")
    if links:
        lines += chained(draft, name, links)
    return lines, name
