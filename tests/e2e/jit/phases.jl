# Prints the CPU time of each of its phases.
seconds() = ccall(:clock, Clong, ()) / 1e6

@noinline leaf(n) = n < 2 ? 1.5 : leaf(n - 1) + leaf(n - 2) / 3
@noinline middle(n) = leaf(n) + 1

function align!(sums, until)
    while seconds() < until
        for i in 1:1_000_000
            sums[1] += 1 / i
        end
    end
end

function recurse(sums, until)
    while seconds() < until
        sums[1] += middle(24 + length(sums))
    end
end

sums = [0.0]
align!(sums, 0.0)
recurse(sums, 0.0)
start = seconds()
align!(sums, start + 1.0)
between = seconds()
recurse(sums, between + 0.6)
println("align! ", between - start, "\nleaf ", seconds() - between)
