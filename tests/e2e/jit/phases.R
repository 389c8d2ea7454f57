# Prints the CPU time of each of its phases. With an argument it makes garbage instead.
seconds <- function() sum(proc.time()[1:2])

align <- function(until) {
  total <- 0
  while (seconds() < until) {
    for (i in 1:100000) total <- total + 1 / i
  }
  total
}

rank_all <- function(until) {
  values <- runif(100000)
  while (seconds() < until) invisible(print(stats::median(values))[0])
}

litter <- function() {
  live <- lapply(1:400000, function(i) c(i, i))
  while (seconds() < 2) gc()
}

if (length(commandArgs(TRUE)) > 0) {
  litter()
  quit()
}
start <- seconds()
total <- suppressWarnings(align(start + 1.0))
between <- seconds()
sink("/dev/null")
rank_all(between + 0.6)
sink()
cat("align ", between - start, "\nmedian.default ", seconds() - between, "\n", sep = "")
