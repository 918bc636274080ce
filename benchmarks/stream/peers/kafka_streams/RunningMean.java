import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/** A running mean per item in Kafka Streams: RocksDB state with a changelog, and an output topic. */
public class RunningMean {
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Rating(String board, String rater, String item, double value, double time) {}

    public record Mean(String item, long count, double mean) {}

    static final ObjectMapper JSON = new ObjectMapper();
    static final ObjectReader RATINGS = JSON.readerFor(Rating.class);

    static byte[] add(String item, byte[] event, byte[] sums) {
        try {
            Rating rating = RATINGS.readValue(event);
            ByteBuffer old = ByteBuffer.wrap(sums);
            return ByteBuffer.allocate(16).putLong(old.getLong() + 1).putDouble(old.getDouble() + rating.value()).array();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static byte[] mean(String item, byte[] sums) {
        try {
            ByteBuffer read = ByteBuffer.wrap(sums);
            long count = read.getLong();
            return JSON.writeValueAsBytes(new Mean(item, count, read.getDouble() / count));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] arguments) {
        String prefix = arguments[1];
        Properties settings = new Properties();
        settings.put("bootstrap.servers", arguments[0]);
        settings.put("application.id", prefix);
        settings.put("state.dir", "state");
        settings.put("session.timeout.ms", 300_000);
        // The cache merges updates to one item until each commit, as the worker does for up to a second.
        settings.put("commit.interval.ms", 1000);
        settings.put("statestore.cache.max.bytes", 64 << 20);

        StreamsBuilder topology = new StreamsBuilder();
        topology.stream(prefix + ".events", Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .groupByKey()
                .aggregate(() -> new byte[16], RunningMean::add, Materialized.with(Serdes.String(), Serdes.ByteArray()))
                .toStream()
                .mapValues(RunningMean::mean)
                .to(prefix + ".live", Produced.with(Serdes.String(), Serdes.ByteArray()));
        new KafkaStreams(topology.build(), settings).start();
    }
}
