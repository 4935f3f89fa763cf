package dev.pooled.recipes;

import dev.pooled.Pooled;
import dev.pooled.TaskRejectedException;
import io.quarkus.logging.Log;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

@Path("uploads")
public class UploadResource {

    @POST
    public Response upload(@RestForm("file") FileUpload upload) throws IOException {
        if (upload == null) {
            return Response.status(Response.Status.BAD_REQUEST).build();
        }
        File kept = Files.createTempFile("upload", null).toFile();
        Files.move(upload.uploadedFile(), kept.toPath(), StandardCopyOption.REPLACE_EXISTING);
        try {
            process(kept);
        } catch (TaskRejectedException full) {
            Files.delete(kept.toPath());
            throw full;
        }
        return Response.accepted().build();
    }

    @Pooled("expensive")
    void process(File file) throws IOException {
        try {
            Log.infof("Processed %d bytes", file.length()); // read the file here
        } finally {
            Files.delete(file.toPath());
        }
    }
}
