"""Every family, by the name that a config uses."""

from akaike.families.base import Family
from akaike.families.compois import ConwayMaxwellPoisson
from akaike.families.continuous import Gamma, Gaussian, Lognormal
from akaike.families.counts import LinearNegativeBinomial, NegativeBinomial, Poisson
from akaike.families.ordered_beta import OrderedBeta
from akaike.families.proportions import Beta, BetaBinomial, Binomial
from akaike.families.truncated import TRUNCATED
from akaike.families.tweedie import Tweedie

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Gaussian(),
        Lognormal(),
        Gamma(),
        Poisson(),
        NegativeBinomial(),
        LinearNegativeBinomial(),
        ConwayMaxwellPoisson(),
        *TRUNCATED.values(),
        Binomial(),
        BetaBinomial(),
        Beta(),
        OrderedBeta(),
        Tweedie(),
    )
}
