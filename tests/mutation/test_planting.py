"""The slips are really planted, and a line that cannot catch one shows up as a survivor."""

from tests.mutation.planting import plant

DECLARATIONS = (
    r"$\mathbf{A}, \mathbf{B} \in \mathbb{R}^{n \times n}$, $\mathbf{S} \in \mathbb{S}^n$"
)


def test_each_kind_of_slip_is_caught():
    line = (
        r"\sum_{i=1}^n (\mathbf{A}^{-1} + \mathbf{B}^\mathsf{T} \mathbf{A})_{ii}"
        r" = \mathrm{Tr}(\mathbf{A}^{-1}) + \sum_{i,j} B_{ij} A_{ij}"
    )
    slips = list(plant(f"{DECLARATIONS}\n\n$${line}$$"))
    assert {slip.kind for slip in slips} == {"sign", "inverse", "transpose", "factor", "index"}
    assert {slip.status for slip in slips} == {"fails"}


def test_a_harmless_slip_survives():
    slips = plant(DECLARATIONS + "\n\n$$\\mathbf{S}^\\mathsf{T} = \\mathbf{S}$$")
    assert {slip.kind: slip.status for slip in slips} == {"transpose": "holds", "factor": "fails"}


def test_a_definition_or_a_condition_does_not_shield_the_claims_beside_it():
    rows = r"b &:= a^2 \\" + "\n" + r"|a| + b &= a + a^2 && \text{if } a > 0"
    slips = list(plant(f"$a \\in \\mathbb{{R}}$\n\n$$\n{rows}\n$$"))
    assert [(slip.line, slip.kind, slip.status) for slip in slips] == [
        (5, "sign", "fails"),
        (5, "factor", "fails"),
    ]
