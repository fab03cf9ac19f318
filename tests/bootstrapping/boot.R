# boot's five intervals on resamples that were drawn elsewhere, for a mean and for a slope.
# Reads data.csv and resamples.csv (positions from 0) in the working folder.
library(boot)
d <- read.csv("data.csv")
resamples <- as.matrix(read.csv("resamples.csv", header = FALSE)) + 1
n <- nrow(d)
with_variance <- list(
  mean = function(d, i) c(mean(d$y[i]), var(d$y[i]) / length(i)),
  slope = function(d, i) { m <- lm(y ~ x, d[i, ]); c(coef(m)[[2]], vcov(m)[2, 2]) })
intervals <- function(statistic) {
  b <- boot(d, statistic, R = nrow(resamples))
  b$t <- t(apply(resamples, 1, function(i) statistic(d, i)))
  jackknife <- sapply(1:n, function(j) statistic(d, (1:n)[-j])[1])
  ci <- boot.ci(b, conf = 0.9, L = (n - 1) * (mean(jackknife) - jackknife))
  list(normal = ci$normal[2:3], basic = ci$basic[4:5], percentile = ci$percent[4:5],
       bca = ci$bca[4:5], studentized = ci$student[4:5])
}
cat(jsonlite::toJSON(lapply(with_variance, intervals), digits = 12))
