package dev.pooled.runtime.scheduler;

import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The lanes whose first task without room is in one state, in the order in which they get room.
 *
 * <p>The more places a key has, the more must be free before it may take another. So if the first lane may not, none may.
 */
final class RoomLine {

    /**
     * Where a lane is in a line.
     *
     * @param rank the lowest goes first, and lanes of one rank take turns
     */
    record Position(RoomLine line, int rank, long turn) {}

    /** The lanes whose first task needs no place, because it could start if it were given a slot. */
    final IntrusiveList<Lane> forSlot = new IntrusiveList<>();

    private final NavigableMap<Position, Lane> forPlace =
            new TreeMap<>(Comparator.comparingInt(Position::rank).thenComparingLong(Position::turn));
    private long turns;

    /** Puts a lane at the back, unless it is in this line with this rank already. */
    void join(Lane lane, int rank) {
        Position old = lane.position;
        if (old == null || old.line() != this || old.rank() != rank || !forPlace.containsKey(old)) {
            leave(lane);
            Position position = new Position(this, rank, turns++);
            lane.position = position;
            forPlace.put(position, lane);
        }
    }

    static void leave(Lane lane) {
        Position position = lane.position;
        if (position != null) {
            position.line().forPlace.remove(position);
            lane.position = null;
        }
    }

    @Nullable
    Task firstForPlace() {
        return forPlace.isEmpty() ? null : forPlace.firstEntry().getValue().firstWaitingForRoom();
    }

    @Nullable
    Task firstForSlot() {
        Lane first = forSlot.first();
        return first == null ? null : first.head();
    }
}
