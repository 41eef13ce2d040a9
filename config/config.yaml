# Each entry under `datasets` is one analysis, with its report in results/<name>/.
# Paths are relative to this file, and formulas are written as in R.
#
#   akaike check config.yaml    shows how the data is read, and fits nothing
#   akaike run config.yaml      writes the tables and reports
#
# To start on your own data, copy the nearest example and delete the rest.
datasets:
  # Every subset of a global model. The family is Gaussian unless you say otherwise.
  grassland:
    title: What drives grassland biomass?
    data: data/grassland.csv # also .tsv, .xlsx, .ods or .parquet; a list or a glob is stacked
    all_subsets: biomass ~ moisture + nitrogen + aspect
    # keep: [moisture]                   # terms in every model
    # max_terms: 2                       # the most terms in one model
    # exclusive: [[nitrogen, aspect]]    # at most one term of each list
    labels: # names for the report, with units
      biomass: Biomass
      moisture: Soil moisture
      nitrogen: Soil nitrogen
      aspect: Aspect

  # Named hypotheses about the shape of a response.
  gradient:
    title: The shape of a species' response to a gradient
    data: data/gradient.csv
    predict: data/gradient-new.csv # rows for predictions.csv; without it, the fitted rows
    family: negbin
    criterion: AIC # the default is AICc
    models:
      null: y ~ 1
      linear: y ~ env
      quadratic: y ~ env + I(env^2)
      smooth: y ~ s(env)
      # poisson: {formula: y ~ env + I(env^2), family: poisson}
    labels:
      y: Abundance
      env: Position on the gradient

  # A yes-or-no response, with factors and missing values.
  penguins:
    title: Telling a penguin's sex from its measurements
    data: data/penguins.csv
    family: binomial
    all_subsets: sex ~ species + island + bill_len + bill_dep + flipper_len + body_mass
    levels:
      sex: [female, male] # the first is the reference, so male is the success
    labels:
      sex: Sex
      species: Species
      island: Island
      bill_len: Bill length (mm)
      bill_dep: Bill depth (mm)
      flipper_len: Flipper length (mm)
      body_mass: Body mass (g)

  # Plots within sites: a random intercept, and an offset for plots of two sizes.
  seedlings:
    title: Tree seedlings under grazing and shade
    data: data/seedlings.csv
    family: poisson
    all_subsets: seedlings ~ grazing * canopy + offset(log(area)) + (1 | site)
    labels:
      seedlings: Seedlings per plot
      grazing: Grazing
      canopy: Canopy cover (%)
      area: Plot area (m²)
      site: Site

  # A time series with gaps. Without `correlation`, lake_level would seem to matter.
  laying:
    title: Sixty years of a grebe's laying dates
    data: data/laying.csv
    correlation: corAR1(form = ~ year) # for several series, ~ year | site
    all_subsets: laying_day ~ spring_temp + lake_level + winter_rain
    labels:
      laying_day: First egg (day of the year)
      spring_temp: Spring temperature (°C)
      lake_level: Lake level (m)
      winter_rain: Winter rain (mm)

  # Points on a map. Remove `correlation` to see akaike find the fault and repair it.
  peat:
    title: Peat depth across a moor
    data: data/peat.csv
    correlation: corExp(form = ~ easting + northing, nugget = TRUE)
    all_subsets: peat_depth ~ moisture + elevation + ph
    labels:
      peat_depth: Peat depth (cm)
      moisture: Soil moisture (%)
      elevation: Elevation (m)
      ph: pH

  # Camera traps, a row for each. Cameras on trails see more martens, which is not more martens being there.
  cameras:
    title: Pine martens at camera traps
    data: data/cameras.csv
    family: occupancy
    visits:
      marten: [week1, week2, week3, week4, week5, week6]
      rain: [rain1, rain2, rain3, rain4, rain5, rain6]
    all_subsets: marten ~ forest + road + placement
    detection: ~ placement + rain
    labels:
      marten: Pine marten
      forest: Forest cover (%)
      road: Distance to a road (km)
      placement: Camera placement
      rain: Rain in the week (mm)

  # One set of candidates for many species, or for each level of a column:
  # birds:
  #   data: counts-*.csv
  #   family: negbin
  #   responses: [wren, robin, dunnock]
  #   by: region
  #   all_subsets: response ~ shrub + canopy + year
