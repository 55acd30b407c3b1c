// What player.cpp is given, and what it must define.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string>

#include "board.hpp"

// The time that one move may take: a thirtieth of the clock, plus the increment. In seconds.
struct Timer {
    const double myTime, theirTime, increment;
    // Change it, to spend the clock in your own way. The increment comes only after the move, so
    // never use more than half of what is left.
    double allowed = std::min(myTime / 30 + increment, myTime / 2);
    std::atomic<bool> stopped{false};
    const std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

    double elapsed() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    }

    // Ask this often, deep in your search as well as at the top.
    bool timeUp() const { return stopped || elapsed() >= allowed; }
};

// Says something to the opponent and to everyone who watches the game.
void kibitz(std::string text);

// Keeps this with the move: centipawns for your side, or 100,000 less the moves to mate.
void reportSearch(int score, int depth, long long nodes);

Move chooseMove(Board& board, Timer& timer);
