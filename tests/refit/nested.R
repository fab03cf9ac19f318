# Writes nested.json: mlr3inferr's nested CV intervals, with the folds that it dealt.
# Run it in this folder, with the R packages MASS, mlr3inferr, mlr3learners and jsonlite.
library(mlr3)
library(mlr3learners)
library(mlr3inferr)
lgr::get_logger("mlr3")$set_threshold("warn")

births <- MASS::birthwt
nested <- function(task, learner, measure) {
  set.seed(1)
  result <- resample(task, learner, rsmp("ncv", folds = 5, repeats = 4))
  dealt <- result$resampling$instance[order(rep, row_id)]
  list(
    folds = sapply(split(dealt$fold - 1, dealt$rep), paste, collapse = "", USE.NAMES = FALSE),
    interval = unname(result$aggregate(msr("ci.ncv", measure))[2:3])
  )
}
weight <- as_task_regr(births[c("bwt", "age", "lwt", "smoke", "ht", "ui")], "bwt")
low <- as_task_classif(transform(births[c("low", "lwt", "smoke")], low = factor(low)), "low")
figures <- list(
  version = as.character(packageVersion("mlr3inferr")),
  mse = nested(weight, lrn("regr.lm"), "regr.mse"),
  mae = nested(weight, lrn("regr.lm"), "regr.mae"),
  brier = nested(low, lrn("classif.log_reg", predict_type = "prob"), "classif.bbrier"),
  error_rate = nested(low, lrn("classif.log_reg"), "classif.ce")
)
jsonlite::write_json(figures, "nested.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
